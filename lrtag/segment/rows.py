"""From the tokens of a text to CoNLL-U sentences that keep all of that text."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from lrtag.data.arrays import Bools, Ints, Memo, offsets_of, pick
from lrtag.data.sentences import MISC, Sentences
from lrtag.formats import spacing, text
from lrtag.segment import characters as ch
from lrtag.segment.characters import has
from lrtag.segment.units import Units


def sentences_of(tokens: Units, ends: Bools, piece: text.Piece, paragraphs: bool) -> Sentences:
    """With the spacing in MISC and, if asked, `# newpar` after each empty line."""
    forms, offsets = tokens.strings(), np.append(0, np.flatnonzero(ends) + 1)
    texts = tokens.lines(np.where(ends, ord("\n"), ord(" ") * tokens.spaced))

    breaks = np.flatnonzero(has(tokens.text.flags, ch.LINE_END))
    lines = piece.chunk.line + np.searchsorted(breaks, tokens.starts)
    notes = text.comments(lines[offsets[:-1]].tolist(), texts, piece.line_count, piece.column)
    if paragraphs:
        opens = np.append(piece.opens_paragraph, np.diff(lines) > 1)[offsets[:-1]]
        for number in np.flatnonzero(opens).tolist():
            notes[number] = "# newpar\n" + notes[number]
    sentences = text.blank_sentences(piece.file, forms, offsets, notes, lines)
    return sentences.with_column(MISC, _spacing(tokens))


def _spacing(tokens: Units) -> list[str]:
    string, lengths = tokens.text.string, tokens.gap_lengths
    misc = pick([spacing.misc_after(""), spacing.misc_after(" ")], (lengths > 0).astype(int))
    is_blank = tokens.text.codes.take(tokens.stops, mode="clip") == ord(" ")
    unusual, cell = np.flatnonzero(lengths > is_blank), Memo(spacing.misc_after)
    gaps = unusual.tolist(), tokens.stops[unusual].tolist(), lengths[unusual].tolist()
    for token, start, length in zip(*gaps, strict=True):
        misc[token] = cell[string[start : start + length]]
    misc[0] = spacing.with_before(misc[0], string[: tokens.starts[0]])
    return misc


def with_ranges(sentences: Sentences, words: Mapping[int, list[str]]) -> Sentences:
    """Each of these tokens, given in rising order, becomes a range line and its words."""
    if not words:
        return sentences
    forms, misc, parts = sentences.forms, sentences.columns[MISC], list(words.values())
    places: Ints = np.array(list(words))
    sizes = np.ones(len(forms), int)
    sizes[places] = list(map(len, parts))
    starts = offsets_of(sizes)
    firsts, offsets = starts[places], starts[sentences.offsets]

    def spliced(column: list[str], cells: Iterable[list[str]]) -> list[str]:
        result, done = list[str](), 0
        for place, new in zip(words, cells, strict=True):
            result += column[done:place]
            result += new
            done = place + 1
        return result + column[done:]

    numbers = firsts - offsets[np.searchsorted(offsets, firsts, "right") - 1] + 1
    facts = firsts.tolist(), numbers.tolist(), sizes[places].tolist(), words
    ranges = {
        first: f"{number}-{number + size - 1}\t{forms[n]}\t_\t_\t_\t_\t_\t_\t_\t{misc[n]}"
        for first, number, size, n in zip(*facts, strict=True)
    }
    lines = np.repeat(sentences.lines, sizes)
    result = text.blank_sentences(
        sentences.file, spliced(forms, parts), offsets, sentences.comments, lines
    )
    if misc.count("_") < len(misc):  # spacing belongs to the token, not to its words
        result = result.with_column(MISC, spliced(misc, (["_"] * len(p) for p in parts)))
    return replace(result, before=ranges)

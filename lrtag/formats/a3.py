"""GIZA++'s A3 files. A record is a header, GIZA's target sentence, and GIZA's source sentence with
positions in that target after each word. Nothing is escaped, so all is parsed by position."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lrtag.data.arrays import Ints, offsets_of, pick, run_numbers, spans
from lrtag.data.corpus import Corpus
from lrtag.data.links import MAX_PAIRS, Bitext, Links
from lrtag.errors import DataError, quoted
from lrtag.formats import text
from lrtag.formats.streams import Chunk

_HEADER = re.compile(
    r"# Sentence pair \(([0-9]{1,12})\)(?: source length (\d+) target length (\d+))?"
)
_BARE_HEADER = re.compile(r"#(?: [0-9.e+-]+| Alignment probability.*)?\s*")  # as Thot writes it
_POSITIONS = re.compile(r" \(\{((?: [0-9]{1,6})*) \}\) ?")
_SIGN = re.compile(r"^NULL[ \t]+\(\{[ \t0-9]*\}\)|\A\s*# Sentence pair \(", re.MULTILINE)


@dataclass(frozen=True)
class A3:
    """The records in the file's order. `text.source` is their third lines."""

    file: str
    numbers: Ints  # from 1
    lines: Ints  # of each header
    text: Bitext
    links: Links  # a pair per record

    def placed(self, pairs: Ints, pair_count: int) -> Links:
        """The links, with each record as the given pair."""
        links = self.links
        return Links.of(
            pair_count, pairs[links.pairs].astype(np.int32), links.sources, links.targets
        )


def looks_like_a3(start: str) -> bool:
    return bool(_SIGN.search(start, 0, 100_000))


def read(chunks: Iterable[Chunk], file: str) -> A3:
    parts, rest, first_line, count = [], list[str](), 1, 0
    for chunk in chunks:
        lines, at, starts = rest + chunk.text[:-1].split("\n"), 0, []
        while at < len(lines):
            if not lines[at].strip():
                at += 1
            elif at + 3 <= len(lines):
                starts.append(at)
                at += 3
            else:
                break
        if starts:
            parts.append(_records(lines, np.array(starts), file, first_line, count))
        rest, first_line, count = lines[at:], first_line + at, count + len(starts)
    if rest or not parts:
        raise DataError("the record is cut short. Copy the file again.", file, first_line)
    numbers = np.concatenate([part.numbers for part in parts])
    headers = np.concatenate([part.lines for part in parts])
    repeated = np.setdiff1d(np.arange(count), np.unique(numbers, return_index=True)[1])
    if len(repeated):
        message = (
            f"pair {numbers[repeated[0]]} comes a second time. Join the parts of one run only."
        )
        raise DataError(message, file, int(headers[repeated[0]]))
    sentences = Bitext.join([part.text for part in parts])
    return A3(file, numbers, headers, sentences, Links.join(part.links for part in parts))


def _records(lines: list[str], starts: Ints, file: str, first_line: int, before: int) -> A3:
    def fault(record: int | np.integer, line: int, message: str) -> DataError:
        place = first_line + int(starts[record]) + line
        return DataError(f"{message} Use the aligner's A3 file as it wrote it.", file, place)

    headers = []
    for record, line in enumerate(pick(lines, starts)):
        found = _HEADER.match(line)
        if not (0 < int(found[1]) <= MAX_PAIRS if found else _BARE_HEADER.fullmatch(line)):
            raise fault(record, 0, f"{quoted(line)} is not an A3 header (`# Sentence pair (1)`).")
        headers.append(
            [int(n[:12]) for n in found.groups("-1")] if found else [before + record + 1, -1, -1]
        )
    numbers, *stated = np.array(headers).T
    target = Corpus.of_sentences(text.split_lines("\n".join(pick(lines, starts + 1)) + "\n"))

    linked = [line.strip(" \t") for line in pick(lines, starts + 2)]
    for record, line in enumerate(linked):
        if "\t" in line or "  " in line:
            linked[record] = line = re.sub(r"[ \t]+", " ", line)
        if not (line.startswith("NULL ({ ") and line.endswith(" })")):
            raise fault(record, 2, "the line must run from `NULL ({` to `})`.")
    pieces = _POSITIONS.split("\n" + "\n".join(linked))
    words = Corpus.of_forms(pieces[::2], np.array([0]))  # the last is what follows all matches
    opens = np.array([word.startswith("\n") for word in words.types])[words.ids[:-1]]
    record_of = np.cumsum(opens) - 1
    broken = np.array([" " in word or not word for word in words.types])[words.ids]
    broken[-1] = bool(pieces[-1])
    if broken.any():
        first = int(broken.argmax())
        record = int(opens[:first].sum()) - (not pieces[2 * first].startswith("\n"))
        raise fault(record, 2, "each word must be followed by its positions, as in `a ({ 1 2 })`.")
    offsets = offsets_of(np.bincount(record_of) - 1)
    source = Corpus(words.types, words.ids[:-1][~opens], offsets).mapped(lambda w: w.strip() or "_")
    for side, lengths in zip((source, target), stated, strict=True):
        if (wrong := (lengths >= 0) & (lengths != side.lengths)).any():
            raise fault(wrong.argmax(), 0, "the header's lengths are not those of its sentences.")

    groups = Corpus.of_forms(pieces[1::2], np.array([0]))
    members = Corpus.of_sentences([group.split() for group in groups.types])
    group_of = groups.ids[~opens]
    counts = members.lengths[group_of]
    positions = np.array(members.types, np.int32)[members.ids[members.words_of(group_of)]]
    pairs = np.repeat(run_numbers(offsets), counts)
    if (outside := (positions < 1) | (positions > target.lengths[pairs])).any():
        message = f"position {positions[outside.argmax()]} is not a word of the line above."
        raise fault(pairs[outside.argmax()], 2, message)
    places = np.repeat(spans(0 * source.lengths, source.lengths), counts).astype(np.int32)
    links = Links.of(len(starts), pairs, places, positions - 1)
    return A3(file, numbers, starts + first_line, Bitext(source, target), links)


def render(bitext: Bitext, links: Links, first_number: int = 1) -> Iterator[str]:
    """A record for every pair. A target word with several links is listed under each."""
    source, target = bitext.source.mapped(text.as_token), bitext.target.mapped(text.as_token)
    for pair, (first, stop) in enumerate(pairwise(links.offsets().tolist())):
        words, others = source.sentence(pair), target.sentence(pair)
        targets, positions = links.targets[first:stop].tolist(), [""] * len(words)
        for i, j in zip(links.sources[first:stop].tolist(), targets, strict=True):
            positions[i] += f"{j + 1} "
        unlinked = "".join(f"{j + 1} " for j in sorted(set(range(len(others))) - set(targets)))
        entries = zip(["NULL", *words], [unlinked, *positions], strict=True)
        score = sum(links.scores[first:stop].tolist()) / max(1, stop - first)
        yield (
            f"# Sentence pair ({first_number + pair}) source length {len(words)} "
            f"target length {len(others)} alignment score : {score:.3g}\n"
            f"{''.join(word + ' ' for word in others)}\n"
            f"{''.join(f'{word} ({{ {places}}}) ' for word, places in entries)}\n"
        )

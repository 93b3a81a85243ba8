"""Splitting and joining words and sentences. The text's characters never change."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from lrtag.data.corpus import nfc
from lrtag.data.fields import Field, misc_value, with_misc_value
from lrtag.data.sentences import DEPREL, DEPS, FORM, HEAD, MISC
from lrtag.errors import UsageError
from lrtag.formats import conllu
from lrtag.formats.completing import PLACEHOLDER_NOTE, surface_texts
from lrtag.formats.streams import Chunk
from lrtag.workbench.annotation.passages import Passage, comment_value, letters_of, with_comment

Row = list[str]
_SPACE_AFTER = ("SpaceAfter", "SpacesAfter")


class Token(NamedTuple):
    surface: Row  # its range's row, or that of its only word
    words: list[Row]

    @classmethod
    def of(cls, row: Row) -> "Token":
        return cls(row, [row])


def _blank(form: str, misc: str = "_") -> Row:
    return ["_", form, *"_" * 7, misc]


def _tokens(passage: Passage) -> list[Token]:
    """Without any tree."""
    rows = [list(cells) for cells in zip(*passage.sentence.columns, strict=True)]
    for row in rows:
        row[HEAD] = row[DEPREL] = row[DEPS] = "_"
    tokens = list(map(Token.of, rows))
    for word, size, cells in sorted(passage.sentence.ranges(), reverse=True):
        tokens[word : word + size] = [Token(cells, rows[word : word + size])]
    return tokens


def _located(passage: Passage, word: int) -> tuple[list[Token], int, int]:
    """The tokens of a sentence that may be changed, the word's token, and its place in that."""
    if set(passage.sentence.columns[HEAD]) != {"_"} and PLACEHOLDER_NOTE not in passage.comments:
        raise UsageError(
            "This sentence has a dependency tree, which the change would break. "
            "Make the change in a treebank editor."
        )
    number = sum(spot.part == 0 for spot in passage.spots[: word + 1]) - 1
    return _tokens(passage), number, passage.spots[word].part


def _passage(start: int, comments: str, tokens: Sequence[Token]) -> Passage:
    lines, count = [], 0
    for surface, words in tokens:
        if len(words) > 1:
            lines.append("\t".join([f"{count + 1}-{count + len(words)}", *surface[1:]]))
        lines += ["\t".join([str(n), *row[1:]]) for n, row in enumerate(words, count + 1)]
        count += len(words)
    sentence = conllu.parse(Chunk("\n".join(lines) + "\n\n", 1), "the sentence")
    comments = with_comment(
        comments.replace(PLACEHOLDER_NOTE, ""), "text", *surface_texts(sentence)
    )
    return Passage(start, replace(sentence, comments=[comments]))


def _spaced_like(misc: str, model: str) -> str:
    for key in _SPACE_AFTER:
        misc = with_misc_value(misc, key, misc_value(model, key))
    return misc


def split_word(passage: Passage, word: int, typed: str, fields: Sequence[Field]) -> Passage:
    """`typed` has spaces between the parts. Parts that do not spell the word, as `de le` for `du`,
    make it a multiword token."""
    tokens, number, part = _located(passage, word)
    parts, (surface, words) = nfc(typed).split(), tokens[number]
    if len(parts) < 2:
        raise UsageError("Put a space where the word should be split.")
    form, misc = nfc(words[part][FORM]), words[part][MISC]
    rows = [_blank(parts[0], _spaced_like(misc, "_")), *map(_blank, parts[1:])]
    if len(words) > 1 or "".join(parts) != letters_of(form):
        surface = surface if len(words) > 1 else _blank(form, _spaced_like("_", misc))
        tokens[number] = Token(surface, [*words[:part], *rows, *words[part + 1 :]])
    else:
        spaces = set(accumulate(map(len, form.split())))
        for row, end in zip(rows, accumulate(map(len, parts)), strict=True):
            row[MISC] = _spaced_like(row[MISC], "_" if end in spaces else "SpaceAfter=No")
        rows[-1][MISC] = _spaced_like("_", misc)
        tokens[number : number + 1] = map(Token.of, rows)
    changed = _passage(passage.start, passage.comments, tokens)
    return changed.without_labels(fields, range(word, word + len(parts)))


def join_words(passage: Passage, word: int, fields: Sequence[Field]) -> Passage:
    """The word and the next as one. The words of a multiword token become that token."""
    tokens, number, part = _located(passage, word)
    surface, words = tokens[number]
    if part + 1 < len(words):
        word, gone = word - part, range(word - part, word - part + len(words))
        tokens[number] = Token.of(_blank(surface[FORM], surface[MISC]))
    elif number + 1 == len(tokens):
        raise UsageError("This is the last word of its sentence. Join the sentences first.")
    elif len(words) > 1 or len(tokens[number + 1].words) > 1:
        raise UsageError("One of the two is part of a contraction. Join that one's words first.")
    else:
        second, gone = tokens[number + 1].surface, range(word, word + 2)
        space = " " * (misc_value(surface[MISC], "SpaceAfter") != "No")
        form = surface[FORM] + space + second[FORM]
        if letters_of(form) != letters_of(surface[FORM]) + letters_of(second[FORM]):
            raise UsageError("These two would fuse into another character. Mend the text itself.")
        joined = _blank(form, _spaced_like(surface[MISC], second[MISC]))
        tokens[number : number + 2] = [Token.of(joined)]
    changed = _passage(passage.start, passage.comments, tokens).without_labels(fields, [word])
    return changed.with_note(word, " ".join(filter(None, map(passage.note, gone))))


def split_sentence(passage: Passage, word: int) -> tuple[Passage, Passage]:
    """The word opens the second sentence."""
    tokens, number, part = _located(passage, word)
    if part or not number:
        raise UsageError("Choose the word that should open the second sentence.")
    first = _passage(passage.start, passage.comments, tokens[:number])
    line = with_comment("", "line", comment_value(passage.comments, "line"))
    return first, _passage(first.end, line, tokens[number:])


def join_sentences(first: Passage, second: Passage) -> Passage:
    more = second.comments
    for key in ("sent_id", "text", "line", "offset", "fields"):
        more = with_comment(more, key, None)
    tokens = [*_located(first, 0)[0], *_located(second, 0)[0]]
    return _passage(first.start, first.comments + more, tokens)


def clipped(passage: Passage, start: int, end: int) -> Passage:
    """What lies between two places of the text, even if they are inside words."""
    tokens, at = [], passage.start
    for token in _tokens(passage):
        letters = letters_of(token.surface[FORM])
        if kept := letters[max(start - at, 0) : max(end - at, 0)]:
            tokens.append(token if kept == letters else Token.of(_blank(kept)))
        at += len(letters)
    line = with_comment("", "line", comment_value(passage.comments, "line"))
    return _passage(max(start, passage.start), line, tokens)

"""Corpora whose words are written as `word/TAG`, `word_TAG`, `word|TAG` or the like."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lrtag.data.sentences import Sentences
from lrtag.errors import DataError, quoted
from lrtag.formats import delimited, table
from lrtag.formats.delimited import Row
from lrtag.formats.registry import Format, Reading, Start
from lrtag.formats.streams import Source
from lrtag.formats.table.columns import Column, is_known_tag

_MARKS = "/_|\\#^~:"
_JOINERS = "|+"  # between the tagged parts of a compound
_MARKUP = re.compile(r"</?[A-Za-z][\w.:-]*(?: [^<>]*=[^<>]*)?>")


def _tokens(line: str) -> list[str]:
    """Without a comment, or markup such as `<s>`."""
    if line.startswith("# "):
        return []
    return (re.sub(rf"(?<!\S){_MARKUP.pattern}(?!\S)", "", line) if "<" in line else line).split()


def _sample(text: str) -> list[list[str]]:
    return [
        tokens for line in text[:20_000].split("\n")[:-1] or [text] if (tokens := _tokens(line))
    ]


def _tags(lines: list[list[str]], mark: str) -> Column:
    tokens = (token for tokens in lines for token in tokens if mark in token[1:-1])
    return Column(0, (token[:-1].rpartition(mark)[2] + token[-1] for token in tokens))


def _mark(lines: list[list[str]]) -> str | None:
    """What stands between the words and their tags, if most words have one."""
    size, fitting = sum(map(len, lines)), []
    for mark in _MARKS:
        tags = _tags(lines, mark)
        share, is_capital = (
            len(tags.filled) / max(size, 1),
            all(x == x.upper() for x in tags.counts),
        )
        is_small_set = tags.repeats_like_tags() or (is_capital and len(tags.filled) > 2)
        if tags.has_known_tags and (share > 0.5 or (is_capital and len(tags.filled) > 9)):
            fitting.append((share + 1, mark))
        elif share > 0.8 and is_small_set and not tags.has_numbers and mark in "/_|\\":
            fitting.append((share, mark))
    return max(fitting)[1] if fitting else None


def _is_slashed(start: Start) -> bool:
    if not _mark(_sample(start.text)):
        return False
    return not (table.has_header(start.text) or table.looks_like_columns(start.text))


def _read(source: Source, reading: Reading) -> Iterator[Sentences]:
    # The rows are a table's, whose header settles all that a table could leave in doubt.
    return table.read(_rows(source, reading.field.name), source, reading.field)


def _rows(source: Source, field: str) -> Iterator[Row]:
    lines = _sample(source.peek())
    mark = _mark(lines) or "/"
    tags = _tags(lines, mark)
    if sum(x.count(mark) > 1 for line in lines for x in line) > max(5, 0.8 * len(tags.filled)):
        message = f"its tokens have three parts or more. Keep the word and the tag: word{mark}TAG."
        raise DataError(message, source.name)
    is_vertical = sum(len(tokens) == 1 for tokens in lines) > max(3, 0.9 * len(lines))
    is_partial = len(tags.filled) < 0.8 * sum(map(len, lines))
    split, parting = re.escape(mark), f"[{re.escape(mark + _JOINERS)}]"
    inner = re.compile(rf"(.+?){split}((?:(?!{parting}).)+)[{_JOINERS}](?=.+{split}.)")

    def is_tag(text: str) -> bool:
        return text in tags.counts or is_known_tag(text)

    @lru_cache(1 << 16)
    def words(token: str) -> list[list[str]]:
        """Each a form and its tag; none if the token cannot be read."""
        found = []
        while (part := inner.match(token)) and is_tag(part[2]):
            found.append([part[1], part[2]])
            token = token[part.end() :]
        form, _, tag = token[:-1].rpartition(mark)
        if is_partial and not (form and (is_tag(tag + token[-1]) or tag.isupper())):
            return [*found, [token, ""]]
        if any(
            is_known_tag(part) and part.isupper() and len(part) > 2
            for part in re.split(parting, form)[1:]
        ):
            return []
        return [*found, [form, tag + token[-1]]] if form else []

    yield 1, ["word", field] if is_vertical else ["word", field, "sentence"]
    has_begun = False
    for number, line in source.lines():
        tokens = _tokens(line)
        has_begun = has_begun or mark in line or is_partial
        if not has_begun:  # a title
            continue
        if is_vertical and not tokens:
            yield number, []
        for token in tokens:
            if not (parts := words(token)):
                remedy = f"Write one word and one tag, or {token[:40]}{mark}_ if it has no tag."
                raise DataError(
                    f"{quoted(token)} is not word{mark}TAG. {remedy}", source.name, number
                )
            for cells in parts:
                yield delimited.row(number, cells if is_vertical else [*cells, str(number)])


FORMAT = Format("slashes", "text of word/TAG tokens", shape=_is_slashed, read=_read)

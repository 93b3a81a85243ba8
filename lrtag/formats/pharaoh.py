"""Pharaoh links: a line per pair; `i-j` from 0, `i?j` or `ipj` if possible, `i-j:0.9` scored."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Bools, Memo, run_numbers
from lrtag.data.corpus import Corpus
from lrtag.data.links import MAX_PAIRS, POSITION_BITS, Links
from lrtag.errors import DataError, quoted
from lrtag.formats.streams import Chunk

_LINK = re.compile(r"([0-9]{1,6})([-?pP])([0-9]{1,6})(?::([0-9]*\.?[0-9]+(?:[eE]-?[0-9]{1,3})?))?")
_WPT = re.compile(
    r"\s*([0-9]{1,9})\s+([0-9]{1,5})\s+([0-9]{1,5})(?:\s+([SsPp]))?(?:\s+[0-9.]+)?\s*"
)
_RENDERED_PAIRS = 20_000


class Gold(NamedTuple):
    possible: Links  # the sure ones included
    sure: Links


def looks_like_pharaoh(text: str) -> bool:
    tokens = text[:4000].split()[:200]
    return bool(tokens) and all(map(_LINK.fullmatch, tokens[: max(1, len(tokens) - 1)]))


def looks_like_wpt(text: str) -> bool:
    return bool(_WPT.fullmatch(text.lstrip().partition("\n")[0]))


def _parse(chunk: Chunk, file: str) -> tuple[Links, Bools]:
    """The chunk's links as they come, and which are sure. Each distinct token is parsed once."""
    tokens = Corpus.of_sentences(list(map(str.split, chunk.text[:-1].split("\n"))))
    pairs, table = run_numbers(tokens.offsets), np.empty((len(tokens.types), 4), np.float32)
    for number, token in enumerate(tokens.types):
        found = _LINK.fullmatch(token)
        if (
            not found
            or float(found[4] or 1) > 1
            or (int(found[1]) | int(found[3])) >> POSITION_BITS
        ):
            line = chunk.line + int(pairs[(tokens.ids == number).argmax()])
            message = f"{quoted(token)} is not a link. Write links as 0-1, with spaces between."
            raise DataError(message, file, line)
        table[number] = int(found[1]), int(found[3]), found[2] == "-", float(found[4] or 1)
    sources, targets, sure, scores = table[tokens.ids].T
    return Links(
        len(tokens), pairs, sources.astype(np.int32), targets.astype(np.int32), scores
    ), sure > 0


def read(chunks: Iterable[Chunk], file: str) -> Links:
    links = Links.join(_parse(chunk, file)[0].ordered() for chunk in chunks)
    if not links.pair_count:
        raise DataError("it is empty. Check the step that made it.", file)
    return links


def read_gold(chunks: Iterable[Chunk], file: str) -> Gold:
    parts = [_parse(chunk, file) for chunk in chunks]
    possible = Links.join(links.ordered() for links, _ in parts)
    return Gold(possible, Links.join(links.where(sure).ordered() for links, sure in parts))


def read_wpt(chunks: Iterable[Chunk], file: str) -> Gold:
    """A link per line: pair, source and target counted from 1, then S or P. Position 0 is NULL."""
    rows = []
    for chunk in chunks:
        for number, line in enumerate(chunk.text[:-1].split("\n"), chunk.line):
            found = _WPT.fullmatch(line)
            if found and 0 < int(found[1]) <= MAX_PAIRS:
                rows.append([*map(int, found.groups()[:3]), found[4] not in ("P", "p")])
            elif line.strip():
                raise DataError("a WPT link is `sentence source target S|P`.", file, number)
    pairs, sources, targets, sure = np.array(rows, np.int32).T
    links = Links(
        int(pairs.max()), pairs - 1, sources - 1, targets - 1, np.ones(len(rows), np.float32)
    )
    real = (sources > 0) & (targets > 0)
    return Gold(links.where(real).ordered(), links.where(real & (sure > 0)).ordered())


def render(links: Links, scores: bool = False) -> Iterator[str]:
    def text(code: int) -> str:
        link, hundredths = divmod(code, 101)
        source, target = divmod(link, 1 << POSITION_BITS)
        return f"{source}-{target}:{hundredths / 100:.2f}" if scores else f"{source}-{target}"

    for first in range(0, links.pair_count, _RENDERED_PAIRS):
        part = links.between(first, min(first + _RENDERED_PAIRS, links.pair_count))
        codes = part.keys() % (1 << 2 * POSITION_BITS) * 101
        if scores:
            codes += np.rint(part.scores * 100).astype(int)
        tokens, offsets = list(map(Memo(text).__getitem__, codes.tolist())), part.offsets().tolist()
        yield "".join(" ".join(tokens[a:b]) + "\n" for a, b in pairwise(offsets))

"""The running text that annotated sentences were cut from: as recorded, or else as likely."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np

from lrtag.data.arrays import Bools, Ints, offsets_of, pick
from lrtag.data.corpus import Annotation, Corpus, nfc
from lrtag.data.fields import POS
from lrtag.formats.documents import Document
from lrtag.segment import characters as ch
from lrtag.segment.characters import has
from lrtag.segment.likely_spacing import is_wordlike, likely_joins
from lrtag.segment.units import Text, Units, after, before

_MOST_TOKENS = 150_000


@dataclass(frozen=True)
class GoldText:
    tokens: Units
    ends: Bools  # per token: a sentence ends with it
    words: list[list[str]]  # per token
    tags: Ints  # per token, the part of speech of its first word, or -1

    @classmethod
    def of(cls, documents: Sequence[Document], raw: str, as_recorded: bool = False) -> Self:
        """Text whose tokens are all spaced apart is respaced as prose, unless `as_recorded`."""
        forms, words, gaps, ends = list[str](), list[list[str]](), list[str](), list[bool]()
        tags = list[str | None]()
        for document in documents:
            tokens, sizes = document.tokens()
            count = int(np.searchsorted(tokens.offsets[:-1], _MOST_TOKENS))
            tokens = tokens.take(np.arange(count))
            plain, bounds = document.corpus.forms(), offsets_of(sizes[: tokens.size]).tolist()
            words += (plain[start:stop] for start, stop in pairwise(bounds))
            pos = document.annotations.get(POS)
            tags += pos.at(np.array(bounds[:-1])).values() if pos else [None] * tokens.size
            forms += tokens.forms()
            gaps += _gaps(document, tokens, raw, as_recorded)
            ends += np.append(tokens.is_first()[1:], True).tolist()
        pieces = list(chain.from_iterable(zip(forms, gaps, strict=True)))
        offsets = offsets_of(list(map(len, pieces)))
        units = Units(Text("".join(pieces)), offsets[:-1:2], offsets[1::2])
        return cls(units, np.array(ends), words, Annotation.of_values(tags).tags)

    def cuts(self, atoms: Units) -> Bools:
        """Per atom of the text, whether a token ends with it."""
        token = np.searchsorted(self.tokens.starts, atoms.stops - 1, "right")
        return np.append(
            token[:-1] != np.searchsorted(self.tokens.starts, atoms.starts[1:], "right"), True
        )


def is_all_spaced(document: Document) -> bool:
    """Whether a file records its text, and that has a space after every token."""
    spacing = document.spacing
    if spacing is None or spacing.is_joined.any() or not any(spacing.texts):
        return False
    return not _recorded_joins(document, document.tokens()[0]).any()


def _gaps(document: Document, tokens: Corpus, raw: str, as_recorded: bool) -> list[str]:
    """What follows each token: nothing, a space or a line break."""
    units, lasts = Units.of_strings(tokens.forms()), tokens.offsets[1:] - 1
    joined = _recorded_joins(document, tokens)
    unspaced = has(units.flags, ch.UNSPACED)
    inside = unspaced & after(unspaced)
    # Words of a script without spaces may have been spaced apart for annotating.
    is_spaced_apart = inside.any() and joined[inside].mean() < 0.05
    if is_spaced_apart or not (joined.any() or (as_recorded and is_all_spaced(document))):
        joined = likely_joins(units, tokens, raw)
    # Between sentences, such scripts are typed both with a space and without.
    closed = lasts[before(unspaced | before(unspaced))[lasts] & ~is_wordlike(units)[lasts]]
    joined[closed[::2]] = True
    gaps = 1 - joined
    if document.spacing:
        gaps[lasts[after(document.spacing.opens_paragraph[: len(lasts)])]] = 2
    gaps[-1] = 2
    return pick(["", " ", "\n"], gaps)


def _recorded_joins(document: Document, tokens: Corpus) -> Bools:
    """From `# text` where it fits the tokens, and otherwise from `SpaceAfter=No`."""
    if document.spacing is None:
        return np.zeros(tokens.size, bool)
    joined, forms = document.spacing.is_joined[: tokens.size].copy(), tokens.forms()
    bounds = pairwise(tokens.offsets.tolist())
    for text, (start, stop) in zip(map(nfc, document.spacing.texts), bounds, strict=False):
        place, found = 0, []
        for form in forms[start:stop]:
            if not text.startswith(form, place):
                break
            end = place = place + len(form)
            while text[place : place + 1].isspace() or text[place : place + 1] == "\u200b":
                place += 1
            found.append(place == end)
        else:
            joined[start : stop - 1] = found[:-1]
    return joined

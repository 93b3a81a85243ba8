"""Files of links in any format, alone or fitted to the text that they belong to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Bools, Ints, spans
from lrtag.data.corpus import Corpus, Vocabulary, nfc
from lrtag.data.links import Bitext, Links
from lrtag.errors import DataError, quoted
from lrtag.formats import a3, pharaoh
from lrtag.formats.a3 import A3
from lrtag.formats.pharaoh import Gold
from lrtag.formats.streams import LONG_LINE, Source
from lrtag.runtime.progress import log

_GIZA_LONGEST, _GIZA_RATIO = 100, 9
_ENTITIES = {"&amp;": "&", "&#124;": "|", "&lt;": "<", "&gt;": ">", "&apos;": "'", "&quot;": '"'}
_ENTITIES |= {"&#91;": "[", "&#93;": "]", " ": "_", "\u00a0": "_"}
_ENTITY = re.compile("|".join(_ENTITIES))
_MOST_LOST = 0.2  # of the pairs; GIZA++ drops a few, but a missing part of a run holds more
_LINKS_WITHOUT_ZERO = 50  # so many links, none on a first word, count from 1


def read_any(source: Source) -> A3 | Links:
    reader = a3.read if a3.looks_like_a3(source.peek()) else pharaoh.read
    return reader(source.chunks(LONG_LINE), source.name)


def alone(found: A3 | Links) -> Links:
    """Links without their text. In A3 the third lines are the source."""
    if isinstance(found, Links):
        return found
    count = int(found.numbers.max())
    if lost := count - len(found.numbers):
        log.warning("%s lacks %d of its pairs; they have no links.", found.file, lost)
    return found.placed(found.numbers - 1, count)


def require_most(is_lost: Bools, count: int, file: str) -> None:
    """Refuse an A3 file that lacks too many of the `count` pairs that it should have."""
    if len(lost := np.flatnonzero(is_lost)) > max(1, _MOST_LOST * count):
        raise DataError(
            f"it lacks {len(lost):,} of the {len(is_lost):,} pairs, pair {lost[0] + 1} first. "
            "Give all the parts of an MGIZA run.",
            file,
        )


def read_gold(source: Source) -> tuple[Gold, bool]:
    """The gold, and whether its format settles that it now counts from 0."""
    if a3.looks_like_a3(source.peek()):
        links = alone(read_any(source))
        return Gold(links, links), True
    if pharaoh.looks_like_wpt(source.peek()):
        return pharaoh.read_wpt(source.chunks(LONG_LINE), source.name), True
    return pharaoh.read_gold(source.chunks(LONG_LINE), source.name), False


@dataclass(frozen=True)
class Fitted:
    file: str
    links: Links
    covered: Bools  # per pair, whether the file has it
    cut: int = 0  # pairs that GIZA shortened
    reversed: bool | None = None  # for A3, whether its third lines are our target


def fit(found: A3 | Links, bitext: Bitext, file: str) -> Fitted:
    if isinstance(found, A3):
        return _fit_a3(found, bitext)
    # Empty lines at the end of the links, or of both texts, are not pairs.
    is_empty = bitext.source.lengths + bitext.target.lengths == 0
    if found.pairs.max(initial=0) < len(bitext) and is_empty[found.pair_count :].all():
        found = replace(found, pair_count=len(bitext))
    _check_pharaoh(found, bitext, file)
    return Fitted(file, found, np.ones(len(bitext), bool))


def _outside(links: Links, bitext: Bitext) -> Bools:
    sources, targets = (side.lengths.astype(np.int32) for side in (bitext.source, bitext.target))
    return (links.sources >= sources[links.pairs]) | (links.targets >= targets[links.pairs])


def _check_pharaoh(links: Links, bitext: Bitext, file: str) -> None:
    if links.pair_count != len(bitext):
        raise DataError(
            f"it has {links.pair_count} lines of links, but the text has {len(bitext)} pairs. "
            "It needs one line per pair, empty ones included.",
            file,
            min(links.pair_count, len(bitext)) + 1,
        )
    from_one = (
        "The links seem to count from 1; `lrtag convert --one-based` makes them count from 0."
    )
    if (outside := _outside(links, bitext)).any():
        remedy = "Were the links made from these files, with the same tokens?"
        if not links.has_zero() and not _outside(links.shifted(-1), bitext).any():
            remedy = from_one
        elif not _outside(links.swapped(), bitext).any():
            remedy = "The sides seem to be swapped; `lrtag convert --swap` puts the source first."
        first = outside.argmax()
        pair = int(links.pairs[first])
        raise DataError(
            f"link {links.sources[first]}-{links.targets[first]} is out of range for a pair of "
            f"{bitext.source.lengths[pair]} and {bitext.target.lengths[pair]} words. {remedy}",
            file,
            pair + 1,
        )
    if len(links) >= _LINKS_WITHOUT_ZERO and not links.has_zero():
        raise DataError(f"no link has position 0. {from_one}", file, int(links.pairs[0]) + 1)


class _Reading(NamedTuple):
    """One guess at how an A3 file lies over the corpus."""

    pairs: Ints  # per record; len(bitext) for one past the end
    reversed: bool


def _readings(found: A3, bitext: Bitext) -> Iterator[_Reading]:
    everything = np.arange(len(bitext))
    # GIZA's plain2snt drops pairs with an empty side before it numbers them.
    complete = np.flatnonzero((bitext.source.lengths > 0) & (bitext.target.lengths > 0))
    ranks = np.argsort(np.argsort(found.numbers))
    placements = [
        np.append(pairs, len(bitext))[np.minimum(found.numbers - 1, len(pairs))]
        for pairs in (everything, complete)
    ]
    placements += [pairs[ranks] for pairs in (everything, complete) if len(pairs) == len(ranks)]
    return (_Reading(pairs, reversed) for pairs in placements for reversed in (False, True))


def _as_giza_saw_it(word: str) -> str:
    plain = _ENTITY.sub(lambda found: _ENTITIES[found[0]], word.replace("&amp;", "&"))
    return nfc(plain.casefold()).replace("i\u0307", "i").replace("ı", "i")


class _Comparison:
    def __init__(self, found: A3, bitext: Bitext) -> None:
        self.found, self.bitext = found, bitext
        vocabulary = Vocabulary(_as_giza_saw_it)

        def keys(corpus: Corpus) -> Ints:
            return vocabulary.encode(corpus.types)

        self.ours = [(corpus, keys(corpus)) for corpus in (bitext.source, bitext.target)]
        self.theirs = [(corpus, keys(corpus)) for corpus in (found.text.source, found.text.target)]

    def misfits(self, reading: _Reading) -> tuple[Bools, Bools]:
        """Per record, whether it differs from its pair, and whether GIZA shortened it."""
        ours = self.ours[::-1] if reading.reversed else self.ours
        full = np.array([np.append(corpus.lengths, -1)[reading.pairs] for corpus, _ in ours])
        given = np.array([corpus.lengths for corpus, _ in self.theirs])
        limited = np.minimum(full, _GIZA_LONGEST)
        lopsided = limited[1] > _GIZA_RATIO * limited[0]
        evened = lopsided & (given == limited.min(axis=0)).all(axis=0)
        wrong = ~((given == full).all(axis=0) | (given == limited).all(axis=0) | evened)
        records = np.flatnonzero(~wrong)
        for (mine, my_keys), (other, other_keys) in zip(ours, self.theirs, strict=True):
            lengths = other.lengths[records]
            words = other.ids[other.words_of(records)]
            wanted = my_keys[mine.ids[spans(mine.offsets[reading.pairs[records]], lengths)]]
            known = np.array([word != "UNK" for word in other.types], bool)[words]
            wrong[np.repeat(records, lengths)[known & (other_keys[words] != wanted)]] = True
        return wrong, (given != full).any(axis=0)

    def explain(self, reading: _Reading, record: int) -> DataError:
        found, pair = self.found, int(reading.pairs[record])
        line, remedy = (
            int(found.lines[record]),
            "Was it made from these files, with the same tokens?",
        )
        if pair == len(self.bitext):
            message = f"pair {found.numbers[record]} is past the text's {pair} pairs. {remedy}"
            return DataError(message, found.file, line)
        names = ["source", "target"][:: -1 if reading.reversed else 1]
        for name, (other, _), offset in zip(names, self.theirs, (2, 1), strict=True):
            theirs, ours = other.sentence(record), getattr(self.bitext, name).sentence(pair)
            for word, wanted in zip(theirs, ours, strict=False):
                if word != "UNK" and _as_giza_saw_it(word) != _as_giza_saw_it(wanted):
                    difference = f"{quoted(word)} stands where {name} sentence {pair + 1} has"
                    message = f"{difference} {quoted(wanted)}. {remedy}"
                    return DataError(message, found.file, line + offset)
        sizes = [other.lengths[record] for other, _ in self.theirs]
        wanted_sizes = [getattr(self.bitext, name).lengths[pair] for name in names]
        return DataError(
            f"the record has {sizes[0]} and {sizes[1]} words, but pair {pair + 1} of the text has "
            f"{wanted_sizes[0]} and {wanted_sizes[1]}. {remedy}",
            found.file,
            line,
        )


def _fit_a3(found: A3, bitext: Bitext) -> Fitted:
    comparison = _Comparison(found, bitext)
    failures: list[tuple[int, int, _Reading, int]] = []
    for reading in _readings(found, bitext):
        wrong, cut = comparison.misfits(reading)
        if not wrong.any():
            links = found.placed(reading.pairs, len(bitext))
            covered = np.bincount(reading.pairs, minlength=len(bitext)) > 0
            links = links.swapped() if reading.reversed else links
            return Fitted(found.file, links, covered, int(cut.sum()), reading.reversed)
        failures.append((int(wrong.sum()), len(failures), reading, int(wrong.argmax())))
    raise comparison.explain(*min(failures)[2:])

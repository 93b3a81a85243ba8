"""The text that is being annotated. It is only ever read."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from lrtag.data.arrays import Ints, offsets_of
from lrtag.data.corpus import Corpus, nfc
from lrtag.data.fields import NOTHING, Field
from lrtag.features.spelling import normal_form, normalised
from lrtag.formats import documents
from lrtag.formats.streams import Source
from lrtag.formats.text import Reader
from lrtag.workbench.annotation.passages import Passage, Spot, comment_value, token_letters

_DISTINCTIVE = 20  # characters, from which a match anywhere in the text is no coincidence
_ROOM = 1 << 20  # between the places that sentences from other texts get


class Text:
    def __init__(self, source: Source, reader: Reader, fields: Sequence[Field]) -> None:
        self.source, self.reader = source, reader._replace(on_running_text=lambda file: None)
        self._batches = list(documents.stream(source, reader, fields[0]))
        self._firsts = offsets_of(list(map(len, self._batches)))
        self.corpus = Corpus.join(Corpus.of_forms(b.forms, b.offsets) for b in self._batches)
        tokens = [letters for batch in self._batches for letters in token_letters(batch)]
        self.letters = "".join(tokens)
        lengths = np.fromiter(map(len, tokens), np.int64, len(tokens))
        places = offsets_of(lengths)
        self._bounds = places[self.corpus.offsets]  # of the sentences
        self._starts = np.maximum.accumulate(places[:-1] * (lengths > 0))  # per word, its token's
        # For each field that the file has labels in, those labels.
        self.labels = {field: own for field in fields if (own := self._labels_in(field))}

    def _labels_in(self, field: Field) -> set[str]:
        read = (field.with_guesses().read(batch) for batch in self._batches if not batch.from_text)
        found = {label for labels in read for label in set(labels) if label}
        return found if found - {NOTHING} else set()

    def has(self, place: int) -> bool:
        return 0 <= place < len(self.letters)

    def number_at(self, place: int) -> int:
        """The sentence that holds a place."""
        return int(np.searchsorted(self._bounds, place, "right")) - 1

    def start_of(self, number: int) -> int:
        return int(self._bounds[number])

    def passage(self, number: int) -> Passage:
        """A sentence as the file has it."""
        batch = int(np.searchsorted(self._firsts, number, "right")) - 1
        sentence = self._batches[batch].take(np.array([number - self._firsts[batch]]))
        return Passage(self.start_of(number), sentence)

    def spot(self, word: int) -> Spot:
        start = int(self._starts[word])
        part = word - int(np.searchsorted(self._starts, start))
        return Spot(start, part, self.corpus.types[self.corpus.ids[word]])

    def words_at(self, places: Sequence[int]) -> Ints:
        return np.searchsorted(self._starts, places, "right") - 1

    def occurrences(self, form: str) -> Ints:
        """The words that are this one, whatever their case."""
        words, wanted = self._normal, normal_form(nfc(form))
        return np.flatnonzero(
            words.ids == (words.types.index(wanted) if wanted in words.types else -1)
        )

    def starts_of(self, words: Ints) -> Ints:
        return self._starts[words]

    @cached_property
    def _normal(self) -> Corpus:
        return normalised(self.corpus)

    def own_labels(self, passage: Passage, field: Field, guesses: bool = True) -> dict[Spot, str]:
        """What the file itself says about the words of a passage."""
        if field not in self.labels or not self.has(passage.start):
            return {}
        found: dict[Spot, str] = {}
        for number in range(self.number_at(passage.start), self.number_at(passage.end - 1) + 1):
            own = self.passage(number)
            labels = zip(
                own.spots, own.labels[field.with_guesses() if guesses else field], strict=True
            )
            found |= {spot: label for spot, label in labels if label}
        return found

    def placed(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        """The sentences of a gold file, each at a place in the text that no other has taken.

        One that the text lacks gets a place beyond the text's end, which depends on its words.
        """
        taken, copies, shift = bytearray(len(self.letters)), Counter[str](), 0
        for passage in passages:
            recorded, letters = comment_value(passage.comments, "offset") or "", passage.letters
            hint = int(recorded) if recorded.isdecimal() and len(recorded) < 16 else None
            for start in self._candidates(letters, hint, shift):
                end = start + len(letters)
                if start >= 0 and self.letters[start:end] == letters and 1 not in taken[start:end]:
                    taken[start:end] = b"\1" * len(letters)
                    shift = shift if hint is None else start - hint
                    passage = passage if start == hint else passage.with_comment("offset", start)
                    break
            else:
                copies[letters] += 1
                checksum = zlib.crc32(f"{copies[letters]} {letters}".encode())
                start = len(self.letters) + _ROOM * (1 + checksum)
            yield replace(passage, start=start)

    def _candidates(self, letters: str, hint: int | None, shift: int) -> Iterator[int]:
        """The recorded place comes first. The rest is for a text that has been edited since."""
        if hint is not None:
            yield from (hint, hint + shift)
        yield from self._sentence_starts.get(letters, ())
        if hint is not None and len(letters) >= _DISTINCTIVE:
            yield self.letters.find(letters)

    @cached_property
    def _sentence_starts(self) -> dict[str, list[int]]:
        starts: dict[str, list[int]] = {}
        for start, end in pairwise(self._bounds.tolist()):
            starts.setdefault(self.letters[start:end], []).append(start)
        return starts

"""Morfessor Baseline, trained on a capped vocabulary and saved as JSON."""

import json
import random
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import Self

import morfessor
import morfessor.utils

from lrtag.data.corpus import nfc
from lrtag.features.morphs import join_morphs
from lrtag.formats.model_file import FORMAT_VERSION, check_version, damage_reported
from lrtag.papers.magistry2018.morph_costs import MorphCosts
from lrtag.runtime.run import Run

_EPOCHS = 2
_LONGEST = 64
_REMEMBERED = 1_000_000
_AT_ONCE = 5000


def _lowered(word: str) -> str:
    """In lower case, letter for letter, so that cuts carry over to the word as written."""
    lowered = word.lower()
    return lowered if len(lowered) == len(word) else "".join(c.lower()[0] for c in word)


def _worth_splitting(piece: str) -> bool:
    return 1 < len(piece) <= _LONGEST and any(map(str.isalpha, piece))


class Segmenter:
    def __init__(self, segmentations: list[list[str]]) -> None:
        self._segmentations = segmentations
        self._known = {"".join(morphs): morphs for morphs in segmentations}
        model = morfessor.BaselineModel()
        model.load_segmentations((1, word, morphs) for word, morphs in self._known.items())
        self._costs = MorphCosts(dict(model.get_constructions()), len(self)) if len(self) else None
        self._done: dict[str, str | None] = {}

    @classmethod
    def train(cls, words: Mapping[str, int], max_types: int, run: Run) -> Self:
        """Learn from the commonest words, each counted once, as Morfessor's own command does."""
        counts = Counter[str]()
        for word, count in words.items():
            for piece in filter(_worth_splitting, _lowered(nfc(word)).split("-")):
                counts[piece] += count
        if not counts:
            return cls([])
        model = morfessor.BaselineModel()
        model.load_data([(1, word) for word, _ in counts.most_common(max_types or None)])
        morfessor.utils.show_progress_bar = False
        callers_state = random.getstate()
        random.seed(run.seed)  # Morfessor shuffles with the global generator
        try:
            for _ in run.steps("Learning morphs", _EPOCHS):
                model.train_batch(max_epochs=1)
        finally:
            random.setstate(callers_state)
        return cls([morphs for _, _, morphs in model.get_segmentations()])

    def __len__(self) -> int:
        return len(self._known)

    def segment(self, words: Sequence[str]) -> list[str | None]:
        """Each word's MSeg value; None for a word with a bar, which MISC cannot hold."""
        if len(self._done) > _REMEMBERED:
            self._done.clear()
        new = [word for word in dict.fromkeys(words) if word not in self._done]
        for first in range(0, len(new), _AT_ONCE):
            self._remember(new[first : first + _AT_ONCE])
        return list(map(self._done.__getitem__, words))

    def _remember(self, words: list[str]) -> None:
        pieces = [nfc(word).split("-") for word in words]
        splits = self._splits(list(filter(_worth_splitting, chain.from_iterable(pieces))))
        for word, own in zip(words, pieces, strict=True):
            morphs = [
                morph for piece in own for morph in ["-", *splits.get(piece, [piece])] if morph
            ]
            self._done[word] = None if "|" in word else join_morphs(morphs[1:])

    def _splits(self, pieces: list[str]) -> dict[str, list[str]]:
        if not self._costs:
            return {}
        lowered, splits = list(map(_lowered, pieces)), {}
        for piece, key, ends in zip(pieces, lowered, self._costs.ends(lowered), strict=True):
            if key in self._known:
                ends = list(accumulate(map(len, self._known[key])))
            # A combining mark stays with its letter.
            cuts = [end for end in ends[:-1] if unicodedata.category(piece[end])[0] != "M"]
            splits[piece] = [piece[start:stop] for start, stop in pairwise([0, *cuts, len(piece)])]
        return splits

    def dumps(self) -> bytes:
        model = {"kind": "morfessor", "format": FORMAT_VERSION, "words": self._segmentations}
        return (json.dumps(model, ensure_ascii=False) + "\n").encode()

    @classmethod
    def loads(cls, data: bytes, file: str) -> Self:
        with damage_reported(file):
            model = json.loads(data)
            check_version(model["format"], file)
            words = [[str.__str__(morph) for morph in morphs] for morphs in model["words"]]
            if not all(
                morphs and all(morphs) and len("".join(morphs)) <= _LONGEST for morphs in words
            ):
                raise ValueError("an empty morph, or too long a word")
            return cls(words)

"""Networks, and perhaps a tag dictionary, that label raw text for a student."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import imul

import numpy as np

from lrtag.data.arrays import Floats, Ints, softmax
from lrtag.data.corpus import Corpus
from lrtag.data.datasets import Dataset, SoftLabels
from lrtag.data.fields import Field
from lrtag.model.network import Network
from lrtag.model.tagger import map_parts
from lrtag.training.network import Codecs
from lrtag.training.tag_dictionary import TagDictionary

_DOUBT = np.float32(0.01)  # that the gold has every combination of labels
_DICTIONARY_WEIGHT = 4.0  # what its whole share adds to a label's log probability


@dataclass(frozen=True)
class Teacher:
    networks: Sequence[Network]  # with the same codecs
    dictionary: TagDictionary | None = None
    # (combinations, fields): the labels that occur together on some word of the gold.
    combinations: Ints | None = None

    @property
    def labels(self) -> dict[Field, list[str]]:
        return {head.field: head.labels for head in self.networks[0].heads}

    def beliefs(self, corpus: Corpus, threads: int = 1) -> dict[Field, Floats]:
        """For each field, (words, labels) probabilities."""
        parts = map_parts(self._beliefs, corpus, self._width, threads)
        return {field: np.concatenate([part[field] for part in parts]) for field in self.labels}

    def label(self, corpus: Corpus, threads: int = 1) -> Dataset:
        """The text with the likeliest few labels of each word."""

        def likeliest(part: Corpus) -> list[SoftLabels]:
            beliefs = self._beliefs(part)
            return [SoftLabels.of_probabilities(own, beliefs[f]) for f, own in self.labels.items()]

        by_field = zip(*map_parts(likeliest, corpus, self._width, threads), strict=True)
        return Dataset(corpus, dict(zip(self.labels, map(SoftLabels.join, by_field), strict=True)))

    @property
    def _width(self) -> int:
        return sum(map(len, self.labels.values()))

    def _beliefs(self, corpus: Corpus) -> dict[Field, Floats]:
        shares = self.dictionary.shares(corpus.types) if self.dictionary else {}
        beliefs = {}
        for field in self.labels:
            opinions = [n.head(field).predict(corpus).probabilities for n in self.networks]
            beliefs[field] = sum(opinions[1:], opinions[0]) / np.float32(len(opinions))
            if field in shares:
                advice = (_DICTIONARY_WEIGHT * shares[field])[corpus.ids]
                beliefs[field] = softmax(np.log(beliefs[field] + 1e-4) + advice)
        return beliefs if self.combinations is None else _reconciled(beliefs, self.combinations)


def combinations_in(gold: Dataset, codecs: Codecs) -> Ints | None:
    """For `Teacher.combinations`. None unless most words have labels in all of several fields."""
    tags = np.stack(
        [gold.labels[f].best().tags_in(own.labels) for f, own in codecs.items()], axis=1
    )
    whole = tags[(tags >= 0).all(axis=1)]
    return (
        np.unique(whole, axis=0) if len(codecs) > 1 and 2 * len(whole) > gold.known.sum() else None
    )


def _reconciled(beliefs: dict[Field, Floats], combinations: Ints) -> dict[Field, Floats]:
    """Each field's beliefs, moved towards the labels that fit what the other fields believe."""
    columns = list(zip(beliefs.items(), combinations.T, strict=True))
    joint = reduce(imul, (own.take(tags, axis=1) for (_, own), tags in columns))
    total = joint.sum(axis=1, keepdims=True)
    return {
        field: (joint @ np.eye(own.shape[1], dtype="f")[tags] + _DOUBT * own) / (total + _DOUBT)
        for (field, own), tags in columns
    }

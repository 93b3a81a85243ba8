"""RNN-SST (Zennaki, Semmar and Besacier 2016): one Elman network for every encoded language.

    h1(t) = f(U w(t) + W h1(t-1))      h2(t) = f(H h1(t))      y(t) = softmax(V h2(t))

A word's code is only ever multiplied by U, so the model holds each word's product.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lrtag.data.arrays import Floats, softmax
from lrtag.data.corpus import Corpus
from lrtag.data.fields import POS, Field
from lrtag.errors import UsageError
from lrtag.features.embedder import Embedder
from lrtag.features.spelling import Spelling
from lrtag.formats.cooc import check_language
from lrtag.formats.model_file import Stored, cells
from lrtag.model.tagger import Prediction, Tagger
from lrtag.neural.inference import Elman, Linear, logistic

SHAPES = np.array([ord(kind) for kind in "AaNPS"])


def shapes_of(spelling: Spelling) -> Floats:
    """What a word's spelling says in any language, one-hot."""
    return 2 * (spelling.kinds[:, None] == SHAPES).astype(np.float32)


@dataclass(frozen=True)
class ElmanTagger(Tagger):
    """A word's input is its vector, its POS and its shape. Each layer has weights for all of these,
    and those that the variant does not use are zero."""

    field: Field
    labels: list[str]
    languages: dict[str, Embedder]
    weights: dict[str, Floats]

    def for_language(self, language: str | None) -> Self:
        if language is None and len(self.languages) > 1:
            raise UsageError(f"Name the text's language with --lang: {', '.join(self.languages)}.")
        language = language or next(iter(self.languages))
        check_language(language, list(self.languages))
        return replace(self, languages={language: self.languages[language]})

    @property
    def embedder(self) -> Embedder:
        return next(iter(self.languages.values()))

    @property
    def needs(self) -> tuple[Field, ...]:
        return (POS,) if self.embedder.extra.pos else ()

    @cached_property
    def _layers(self) -> tuple[Elman, Linear, Linear, Linear]:
        w = self.weights
        first = Elman(Linear(w["to_h1"], w["h1_bias"]), w["recurrent"], w["h1_to_h2"])
        output = Linear(w["output.weight"].T, w["output.bias"])
        return (
            first,
            Linear(w["to_h2"], w["h2_bias"]),
            output,
            Linear(w["to_y"], 0 * w["output.bias"]),
        )

    def predict(self, corpus: Corpus) -> Prediction:
        first, to_h2, output, to_y = self._layers
        corpus, spelling, vectors = self.embedder.read(corpus)
        inputs = np.hstack([vectors, shapes_of(spelling)])
        second = first.each_item(inputs, corpus.ids, corpus.offsets) + to_h2(inputs)[corpus.ids]
        scores = output(logistic(second)) + to_y(inputs)[corpus.ids]
        return Prediction(scores, scores.argmax(axis=1), softmax)

    def stored(self) -> Stored:
        header = {"field": self.field.name, "labels": self.labels, "languages": [*self.languages]}
        stored = Stored("elman", header).including("network", Stored("weights", {}, self.weights))
        for number, embedder in enumerate(self.languages.values()):
            stored = stored.including(f"code{number}", embedder.stored())
        return stored

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        header = stored.header
        languages = {
            name: Embedder.restore(stored.part(f"code{number}"))
            for number, name in enumerate(cells(header["languages"]))
        }
        if len({embedder.width for embedder in languages.values()}) != 1:
            raise ValueError("the languages differ in width")
        return cls(
            Field(header["field"]), header["labels"], languages, stored.part("network").arrays
        )

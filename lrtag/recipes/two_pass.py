"""The recipe of Magistry, Ligozat and Rosset (2018), as examples/mse/Makefile runs it by stages."""

from collections.abc import Collection
from dataclasses import replace

from lrtag.choices import MAX_MORFESSOR_TYPES
from lrtag.corpus import Annotation, Corpus, Labelled
from lrtag.fields import Field
from lrtag.recipes.embedding import check_closed_classes
from lrtag.recipes.mimicking import learn_mimick
from lrtag.recipes.mse import MseSettings, train_mse
from lrtag.recipes.train_tagger import Training, train_tagger
from lrtag.taggers.base import StorableTagger, annotate
from lrtag.text.segmenter import Segmenter
from lrtag.vectors.counts import count_cues
from lrtag.vectors.cues import PAPER_KINDS, CueText
from lrtag.vectors.embedder import Embedder


class TwoPasses:
    """The morphs and the first vectors need no annotation, so they serve any number of taggers."""

    def __init__(
        self, raw: Corpus, closed_classes: Collection[str], seed: int, threads: int
    ) -> None:
        self._seed, self._threads = seed, threads
        counts = dict(zip(raw.types, raw.counts().tolist(), strict=True))
        morphs = Segmenter.train(counts, MAX_MORFESSOR_TYPES, seed).segment(raw.types)
        self._text = CueText(raw, Annotation.of_values(morphs).at(raw.ids), None, closed_classes)
        self._first_vectors = self._vectors(self._text)

    def _vectors(self, text: CueText) -> Embedder:
        counts = count_cues(text, PAPER_KINDS)
        vectors = train_mse(counts, MseSettings(), "the raw text", self._seed, self._threads)
        mimick = learn_mimick(vectors, self._seed, self._threads)
        return Embedder.of(vectors.words, vectors.matrix, mimick)

    def train(self, gold: Labelled, field: Field) -> StorableTagger:
        check_closed_classes(gold.annotation.labels, self._text.closed_classes)
        how = Training(field, "lample", self._seed, self._threads)
        first = train_tagger(gold, self._first_vectors, None, how)
        tags = annotate(first, self._text.corpus, self._threads)
        return train_tagger(gold, self._vectors(replace(self._text, tags=tags)), None, how)

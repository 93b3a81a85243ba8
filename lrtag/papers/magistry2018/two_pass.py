"""The recipe of Magistry, Ligozat and Rosset (2018), as examples/mse/Makefile runs it by stages."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from lrtag.data.choices import MAX_MORFESSOR_TYPES
from lrtag.data.corpus import Annotation, Corpus, Labelled
from lrtag.data.fields import Field
from lrtag.features.counts import count_cues
from lrtag.features.cues import PAPER_KINDS, CueText
from lrtag.features.embedder import Embedder
from lrtag.model.tagger import annotate
from lrtag.papers.magistry2018 import lample_training
from lrtag.papers.magistry2018.lample import LampleTagger
from lrtag.papers.magistry2018.mimicking import learn_mimick
from lrtag.papers.magistry2018.morph_splitter import Segmenter
from lrtag.papers.magistry2018.mse import MseSettings, train_mse
from lrtag.papers.magistry2018.stages import check_closed_classes
from lrtag.runtime.run import Run


class TwoPasses:
    """The morphs and the first vectors need no annotation, so they serve any number of taggers."""

    def __init__(self, raw: Corpus, closed_classes: Collection[str], run: Run) -> None:
        self._run = run
        counts = dict(zip(raw.types, raw.counts().tolist(), strict=True))
        morphs = Segmenter.train(counts, MAX_MORFESSOR_TYPES, run).segment(raw.types)
        self._text = CueText(raw, Annotation.of_values(morphs).at(raw.ids), None, closed_classes)
        self._first_vectors = self._vectors(self._text)

    def _vectors(self, text: CueText) -> Embedder:
        counts = count_cues(text, PAPER_KINDS)
        vectors = train_mse(counts, MseSettings(), "the raw text", self._run)
        mimick = learn_mimick(vectors, self._run)
        return Embedder.of(vectors.words, vectors.matrix, mimick)

    def train(self, gold: Labelled, field: Field) -> LampleTagger:
        check_closed_classes(gold.annotation.labels, self._text.closed_classes)

        def tagger(vectors: Embedder) -> LampleTagger:
            rng = np.random.default_rng(self._run.seed)
            return lample_training.train(gold, field, vectors, rng=rng, run=self._run)

        tags = annotate(tagger(self._first_vectors), self._text.corpus, self._run.threads)
        return tagger(self._vectors(replace(self._text, tags=tags)))

"""The word vectors that `build` makes from raw text."""

from dataclasses import replace

import numpy as np

from lrtag.data.arrays import Floats
from lrtag.data.corpus import Corpus, positions
from lrtag.features.affix_ridge import smoothed_embedder
from lrtag.features.counts import count_cues
from lrtag.features.cues import CueText
from lrtag.features.embedder import Embedder
from lrtag.features.skipgram import SkipgramSettings, train_skipgram
from lrtag.features.spelling import Spelling, normalised
from lrtag.runtime.run import Run

KINDS = ("prev-form", "next-form", "prev-affix", "next-affix", "prev-edge", "next-edge")
_SKIPGRAM = SkipgramSettings(negatives=3, flattening=0.7, max_draws=25_000_000)
_MAX_WORDS = 300_000


def cue_embedder(text: Corpus, dim: int, run: Run) -> Embedder:
    normal = normalised(text)
    counts = count_cues(CueText(normal), KINDS)
    rarest = np.sort(normal.counts())[-_MAX_WORDS] if len(normal.types) > _MAX_WORDS else 0
    counts, frequencies = counts.pruned(min_count=rarest + 1, min_cue_count=5)
    if len(counts.words) < 2:
        return Embedder.empty()
    vectors = train_skipgram(counts.matrix, replace(_SKIPGRAM, dim=dim), run)
    casing = _casing(text, normal)[positions(normal.types, counts.words)]
    return smoothed_embedder(counts.words, vectors, frequencies, run.threads, casing)


def _casing(text: Corpus, normal: Corpus) -> Floats:
    """Per normal form, the evidence from inside sentences that it is capitalised, and is not."""
    inside = ~text.is_first()
    capitalised = Spelling(text.types).capitalised[text.ids[inside]]
    counts = np.bincount(2 * normal.ids[inside] + capitalised, minlength=2 * len(normal.types))
    pairs = counts.reshape(-1, 2)
    shares: Floats = 2 * pairs / (pairs.sum(axis=1, keepdims=True) + 0.5)
    return shares

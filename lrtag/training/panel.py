"""Taggers that learned from different sources, and label raw text together for a student."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from lrtag.data.arrays import softmax
from lrtag.data.corpus import Corpus, positions
from lrtag.data.datasets import SoftLabels
from lrtag.model.tagger import Tagger, map_parts

_VETO = 0.01  # no member can rule out a label more firmly than this


def agreed_labels(panel: Sequence[Tagger], corpus: Corpus, threads: int = 1) -> SoftLabels:
    """The labels are those of the first tagger. Another has no opinion on one that it lacks."""
    width = max(tagger.width for tagger in panel)
    return SoftLabels.join(map_parts(partial(_agreed, panel), corpus, width, threads))


def _agreed(panel: Sequence[Tagger], corpus: Corpus) -> SoftLabels:
    labels = panel[0].labels
    logs = np.zeros((corpus.size, len(labels)), np.float32)
    for tagger in panel:
        own = np.pad(tagger.predict(corpus).probabilities, ((0, 0), (0, 1)))
        own[:, -1] = 1 / len(labels)
        logs += np.log(own[:, positions(tagger.labels, labels)] + _VETO)
    return SoftLabels.of_probabilities(labels, softmax(logs))

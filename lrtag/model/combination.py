"""Several taggers for one field, as one."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add, mul

import numpy as np

from lrtag.data.arrays import Floats, Ints
from lrtag.data.corpus import Corpus, Labelled, positions
from lrtag.data.fields import FEATS_FIELD, NOTHING, POS, Field
from lrtag.data.tagsets import UD_TAGS
from lrtag.model.tagger import Prediction, Tagger, map_parts

# From even to lopsided, so that a tie goes to the more even mixture.
_SHARES = sorted([0.001, *np.linspace(0.05, 0.95, 19), 0.999], key=lambda share: abs(share - 0.5))
_OLDER_UNIVERSAL_TAGS = {".", "CONJ", "PRT"}


class Combination(Tagger):
    """Interpolates each word's probabilities, over all the labels that the members know."""

    def __init__(self, members: Sequence[Tagger], weights: Sequence[float] | None = None) -> None:
        self.members = members
        self.field = members[0].field
        self.labels = sorted({label for member in members for label in member.labels})
        shares = np.array(weights or [1] * len(members), np.float32)
        self.weights = shares / shares.sum()

    @property
    def needs(self) -> tuple[Field, ...]:
        return tuple(dict.fromkeys(field for member in self.members for field in member.needs))

    @property
    def heeds(self) -> tuple[Field, ...]:
        return tuple(dict.fromkeys(field for member in self.members for field in member.heeds))

    def _opinions(self, corpus: Corpus) -> Iterator[Floats]:
        for member in self.members:
            own = member.predict(corpus).probabilities
            if member.labels == self.labels:
                yield own
                continue
            widened = np.zeros((corpus.size, len(self.labels)), np.float32)
            widened[:, positions(self.labels, member.labels)] = own
            yield widened

    def predict(self, corpus: Corpus) -> Prediction:
        total = reduce(add, map(mul, self.weights, self._opinions(corpus)))
        return Prediction(total, total.argmax(axis=1))

    def fitted(self, gold: Labelled) -> "Combination":
        """With the weights that are most accurate on the gold."""
        pieces = map_parts(lambda p: np.stack(list(self._opinions(p))), gold.corpus, self.width)
        opinions = np.concatenate(pieces, axis=1)[:, gold.annotation.known]
        tags = gold.annotation.tags_in(self.labels)[gold.annotation.known]
        return Combination(self.members, best_weights(opinions, tags).tolist())


def best_weights(opinions: Floats, tags: Ints) -> Floats:
    """For (members, words, labels) probabilities: the most accurate mixture, by search."""
    weights = np.full(len(opinions), 1 / len(opinions), np.float32)
    for member in [*range(len(opinions))] * (1 if len(opinions) == 2 else 3):
        others = np.where(np.arange(len(weights)) == member, 0, weights)
        trials = [(1 - share) * others / others.sum() + share * (others == 0) for share in _SHARES]
        right = [
            (np.tensordot(trial, opinions, 1).argmax(axis=1) == tags).sum() for trial in trials
        ]
        weights = trials[int(np.argmax(right))]
    return weights


def same_tagset(field: Field, first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two lists of labels are samples of one tagset, each perhaps lacking rare labels."""
    ours, theirs = (
        {part for label in labels for part in label.split("|")} - {NOTHING}
        if field == FEATS_FIELD
        else set(labels) - {NOTHING}
        for labels in (first, second)
    )
    if field == POS and (ours <= UD_TAGS or theirs <= UD_TAGS):
        foreign = (ours | theirs) - UD_TAGS
        if len(foreign) > 2 or foreign & _OLDER_UNIVERSAL_TAGS:
            return False
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))

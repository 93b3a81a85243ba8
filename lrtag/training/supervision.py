"""What a network can learn from, behind one small type."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from lrtag.data.corpus import Corpus
from lrtag.data.datasets import Dataset
from lrtag.data.fields import POS, Field
from lrtag.features.extra_inputs import Lexicon
from lrtag.model.backbone import Backbone
from lrtag.model.network import Network
from lrtag.model.tagger import Tagger, with_tags
from lrtag.runtime.run import Run

_LEVELLING = 0.4


@dataclass(frozen=True)
class Course:
    """What one network is to learn, and the text that it may practise on."""

    fields: tuple[Field, ...]
    text: Corpus  # all that there is in the language, the annotated sentences included
    raw: Corpus  # the part that was given as raw text
    ends_with_gold: bool
    run: Run
    inputs: Sequence[Tagger] = ()  # the taggers whose labels the network takes as an input
    pretrained: Backbone | None = None  # before any labels, if a tag dictionary is to be made

    @property
    def practice(self) -> Corpus:
        """The text most like that which will be tagged."""
        return self.raw if self.raw.size >= self.text.size / 4 else self.text

    def prepared(self, corpus: Corpus) -> Corpus:
        """The corpus with the labels that the network takes as an input."""
        return with_tags(self.inputs, corpus, self.run.threads)


def levelled(network: Network, lesson: Dataset) -> Network:
    """With the lesson's frequent UPOS tags made a little less likely: their shares belong to
    another language, or to another genre."""
    if POS not in network.outputs or POS not in lesson.labels:
        return network
    soft = lesson.labels[POS].among(network.outputs[POS].codec.labels)
    totals = np.bincount(soft.tags.ravel(), soft.weights.ravel(), len(soft.labels))
    return network.reweighted(POS, (totals + 0.01 * totals.sum() + 1e-9) ** -_LEVELLING)


class Supervision(Protocol):
    """A lexicon, a translation, annotation or an outside teacher. A network learns from each in
    turn, from the least trustworthy to the most."""

    def has(self, field: Field) -> bool:
        """Whether it is enough, alone, to learn the field from."""

    def teach(self, network: Network, course: Course) -> Network:
        """The network after more training. One that has learned nothing has no outputs yet."""


@dataclass(frozen=True)
class WordList:
    """A lexicon teaches nothing by itself. Its entries become an input of the network."""

    lexicon: Lexicon

    def has(self, field: Field) -> bool:
        return False

    def teach(self, network: Network, course: Course) -> Network:
        extra = replace(network.backbone.embedder.extra, lexicon=self.lexicon)
        return Network(network.backbone.with_extra_inputs(extra))

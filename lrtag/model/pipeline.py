"""A whole model, as one file holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from lrtag.data.corpus import Corpus
from lrtag.data.fields import POS, Field
from lrtag.features.extra_inputs import ExtraInputs
from lrtag.formats.documents import Document
from lrtag.formats.model_file import Stored
from lrtag.model.backbone import Backbone
from lrtag.model.network import Network
from lrtag.model.tagger import Component, Head, with_tags
from lrtag.segment.tokenizer import Tokenizer

KIND = "tagger"


@dataclass(frozen=True)
class Pipeline:
    """A tokeniser, and heads that run in order.

    A head whose field is not among `fields` is there because a later head needs it, as supersenses
    and lemmas need UPOS. It gives way to the input's labels only under `fills` or `--fill`.
    """

    components: Sequence[Component]
    fields: tuple[Field, ...]  # those that the model is for
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    fills: tuple[Field, ...] = ()  # other fields that it writes, where the input has no label
    pretrained: Backbone | None = None  # as it was before any labels, for a quick rebuild

    @classmethod
    def of(cls, component: Component, tokenizer: Tokenizer | None = None) -> Self:
        """A model for all the fields of one component."""
        fields = tuple(head.field for head in component.heads)
        return cls([component], fields, tokenizer or Tokenizer())

    @property
    def heads(self) -> list[Head]:
        return [head for component in self.components for head in component.heads]

    def head(self, field: Field) -> Head:
        return next(head for head in self.heads if head.field == field)

    @property
    def starting_point(self) -> Backbone | None:
        """A backbone to build on: the pretrained one, or else that of the first network."""
        trained = (part.backbone for part in self.components if isinstance(part, Network))
        backbone = self.pretrained or next(trained, None)
        if backbone is None:
            return None
        weights = {name: np.asarray(own, np.float32) for name, own in backbone.weights.items()}
        return replace(backbone, weights=weights).with_extra_inputs(ExtraInputs())

    def prepared(self, document: Document, field: Field, threads: int = 1) -> Corpus:
        """The document's words, with the labels that the field's head needs in `Corpus.tags`."""
        if not self.head(field).needs:
            return document.corpus
        own = [head for head in self.heads if head.field == POS]
        if own:
            return with_tags(own, document.corpus, threads)
        return document.corpus.with_tags(POS.name, document.pos_input())

    def over(self, old: "Pipeline") -> "Pipeline":
        """This model, with the old one's tokeniser and with its heads for any other fields."""
        own = {head.field for head in self.heads}
        kept = [part for part in old.components if any(h.field not in own for h in part.heads)]
        fields = tuple(dict.fromkeys([*old.fields, *self.fields]))
        fills = tuple(f for f in dict.fromkeys([*old.fills, *self.fills]) if f not in fields)
        backbone = self.pretrained or old.pretrained
        return Pipeline([*self.components, *kept], fields, old.tokenizer, fills, backbone)

    def for_language(self, language: str | None) -> Self:
        return replace(self, components=[part.for_language(language) for part in self.components])

    def stored(self) -> Stored:
        header = {
            "fields": [field.name for field in self.fields],
            "fills": [field.name for field in self.fills],
            "components": len(self.components),
        }
        stored = Stored(KIND, header).including("tokenizer", self.tokenizer.stored())
        for number, component in enumerate(self.components):
            stored = stored.including(f"component{number}", component.stored())
        if self.pretrained is None:
            return stored
        if not any(isinstance(component, Network) for component in self.components):
            stored = stored.including("vectors", self.pretrained.embedder.stored())
        # It is only ever a start for more training, so half the bits are enough.
        halved = {name: array.astype(np.float16) for name, array in self.pretrained.weights.items()}
        return stored.including("pretrained", replace(self.pretrained, weights=halved).stored())

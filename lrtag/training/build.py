"""The main job: the best model from whatever the user has."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lrtag.data.corpus import Corpus
from lrtag.data.datasets import Dataset
from lrtag.data.fields import (
    GLOSS,
    LEMMA_FIELD,
    MORPHS,
    NOTHING,
    POS,
    SUPERSENSE,
    WORD_COLUMNS,
    Field,
)
from lrtag.features.extra_inputs import ExtraInputs, Lexicon
from lrtag.formats.registry import Entries
from lrtag.model.backbone import Backbone
from lrtag.model.network import Network
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import Component
from lrtag.runtime.run import Run
from lrtag.training.pretraining import pretrained
from lrtag.training.rebuilding import Rebuilding
from lrtag.training.self_training import Gold
from lrtag.training.supervision import Course, Supervision, WordList

# A doubtful word is likelier to have some class than any one class. This weight on the catch-all
# finds more nouns, and leaves F1 on held-out SemCor as it is.
_CATCH_ALL = 0.4


@dataclass(frozen=True)
class Materials:
    raw: Corpus
    gold: Gold | None = None
    borrowed: Sequence[Supervision] = ()  # from other languages, the least trustworthy first
    borrowed_text: Sequence[Corpus] = ()  # what those have in this language, such as a translation
    lexicon: Lexicon | None = None
    headwords: Sequence[str] = field(default=(), repr=False)  # the lexicon's words
    glosses: Entries = field(default_factory=dict, repr=False)  # its morphs

    @property
    def sources(self) -> list[Supervision]:
        """In the order in which a network learns from them."""
        listed = [WordList(self.lexicon)] if self.lexicon else []
        return [*listed, *self.borrowed, *([self.gold] if self.gold else [])]

    def has(self, field: Field) -> bool:
        return any(source.has(field) for source in self.sources)

    def in_gold(self, field: Field) -> bool:
        return self.gold is not None and self.gold.has(field)


def build(
    materials: Materials,
    fields: Sequence[Field],
    run: Run,
    backbone: Backbone | None = None,
    old: Pipeline | None = None,
) -> Pipeline:
    """A model for the fields, without a tokeniser.

    A `backbone` saves the pretraining. The networks of an `old` model need only fine-tuning.
    """
    gold = materials.gold.data if materials.gold else Dataset(Corpus.join([]), {})
    if GLOSS in fields:  # glosses neither need nor help a network
        from lrtag.training.glosses.glosser import train_glosser

        others = [field for field in fields if field != GLOSS]
        rest = build(materials, others, run, backbone, old) if others else Pipeline([], ())
        parts = [*rest.components, train_glosser(gold, materials.glosses, old)]
        return replace(rest, components=parts, fields=tuple(fields), fills=(*rest.fills, MORPHS))
    text = Corpus.join([gold.corpus, *materials.borrowed_text, materials.raw])
    backbone = backbone or pretrained(gold.corpus, text, fields, run)
    rebuilding = Rebuilding(_unweighted(old), gold) if old and not materials.borrowed else None

    networks: list[Network] = []
    for stage in _stages(fields, materials):
        pos = [network.head(POS) for network in networks if POS in network.outputs]
        inputs = pos if stage == (SUPERSENSE,) else []
        course = Course(stage, text, materials.raw, materials.in_gold(stage[0]), run, inputs)
        course = replace(course, pretrained=None if materials.borrowed_text else backbone)
        network = rebuilding.fine_tuned(course, materials.lexicon) if rebuilding else None
        networks.append(network or _taught(backbone, materials.sources, course))
    components: list[Component] = [
        _with_catch_all_weight(network.with_new_bundles(), _CATCH_ALL) for network in networks
    ]
    if LEMMA_FIELD in fields:
        from lrtag.training.lemmas import train_lemmatizer

        earlier = old.head(LEMMA_FIELD) if old and LEMMA_FIELD in old.fields else None
        components.append(train_lemmatizer(gold, text, materials.headwords, earlier))

    # Supersenses mean little without the UPOS tags that they were chosen for.
    fills = (POS,) if SUPERSENSE in fields and POS not in fields and materials.has(POS) else ()
    return Pipeline(components, tuple(fields), fills=fills, pretrained=backbone)


def _stages(fields: Sequence[Field], materials: Materials) -> list[tuple[Field, ...]]:
    """The fields of each network, in the order of training.

    Those of the gold share one network, and so learn from each other. Supersenses have their own,
    which takes UPOS as an input. Lemmas are helped by each other column that the gold has.
    """
    wanted = set(fields)
    if LEMMA_FIELD in fields:
        wanted |= set(filter(materials.in_gold, WORD_COLUMNS))
    if SUPERSENSE in fields and materials.has(POS):
        wanted.add(POS)
    ordered = [f for f in dict.fromkeys([*WORD_COLUMNS, *fields]) if f in wanted and not f.is_open]
    shared = tuple(f for f in ordered if materials.in_gold(f) and f != SUPERSENSE)
    stages = [shared, *((field,) for field in ordered if field not in shared)]
    return sorted(filter(None, stages), key=lambda stage: POS not in stage)


def _taught(backbone: Backbone, sources: Sequence[Supervision], course: Course) -> Network:
    pos_tags = [tag for head in course.inputs for tag in head.labels]
    network = Network(backbone.with_extra_inputs(ExtraInputs(pos=pos_tags)))
    for source in sources:
        network = source.teach(network, course)
    return network


def _with_catch_all_weight(network: Network, weight: float) -> Network:
    if SUPERSENSE not in network.outputs:
        return network
    labels = np.array(network.outputs[SUPERSENSE].codec.labels)
    return network.reweighted(SUPERSENSE, np.where(labels == NOTHING, weight, 1))


def _unweighted(model: Pipeline) -> list[Network]:
    """The model's networks as they were trained, so that no rebuild adds the weight twice."""
    networks = (part for part in model.components if isinstance(part, Network))
    return [_with_catch_all_weight(network, 1 / _CATCH_ALL) for network in networks]

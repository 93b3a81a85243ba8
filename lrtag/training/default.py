"""The default recipe: learn from raw text, then from translations, then from annotation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from lrtag.data.corpus import Corpus, Labelled
from lrtag.data.fields import NOTHING, POS, SUPERSENSE, Field
from lrtag.features.extra_inputs import Hints, Lexicon
from lrtag.model.network import BilstmTagger, Encoder
from lrtag.model.tagger import Tagger, annotate
from lrtag.tagging.loading import Pipeline
from lrtag.training import network as bilstm
from lrtag.training.self_training import pretrained_encoder, self_train

if TYPE_CHECKING:
    from lrtag.training.build import Building
    from lrtag.training.translation import Translation

# A doubtful word is likelier to have some class than any one class. This weight on the catch-all
# finds more nouns, and leaves F1 on held-out SemCor as it is.
_CATCH_ALL = 0.4


@dataclass(frozen=True)
class Materials:
    gold: Mapping[Field, Labelled]
    raw: Corpus
    translation: "Translation | None"
    lexicon: Lexicon | None

    def has(self, field: Field) -> bool:
        return field in self.gold or bool(self.translation and self.translation.has(field))


def train_pipeline(materials: Materials, how: "Building") -> Pipeline:
    translation, outside = materials.translation, None
    if how.encoder:
        from lrtag.neural.pretrained import PretrainedEncoder

        outside = PretrainedEncoder(how.encoder, how.threads)
    golds = [materials.gold[how.field].corpus] if materials.gold else []
    annotated, target = Corpus.join(golds), [translation.target] if translation else []
    text = Corpus.join([annotated, *target, materials.raw])
    encoder = pretrained_encoder(annotated, text, how.field, how.seed, how.threads)

    def train(field: Field, pos_tagger: Tagger | None) -> BilstmTagger:
        def with_pos(corpus: Corpus) -> Corpus:
            return replace(
                corpus, pos=annotate(pos_tagger, corpus, how.threads) if pos_tagger else None
            )

        hints = Hints(materials.lexicon, pos_tagger.labels if pos_tagger else ())
        start: Encoder | BilstmTagger = bilstm.hinted(encoder, hints)
        gold = materials.gold.get(field)
        # A source that lacks the field still teaches the encoder, through its POS tags.
        projected = translation and next(filter(translation.has, (field, POS)), None)
        if translation and projected and (projected == field or not pos_tagger):
            from lrtag.training.translation import transfer

            untranslated = None if gold or not materials.raw.size else with_pos(materials.raw)
            tagger = transfer(
                bilstm.hinted(encoder, hints),
                replace(translation, target=with_pos(translation.target)),
                projected,
                untranslated,
                how.seed,
                how.threads,
            )
            if gold is None:
                return tagger
            start = tagger if projected == field else tagger.encoder
        assert gold is not None
        gold = replace(gold, corpus=with_pos(gold.corpus))
        return self_train(start, gold, with_pos(text), field, how.seed, how.threads, outside)

    pos_tagger = train(POS, None) if how.field == SUPERSENSE and materials.has(POS) else None
    tagger = train(how.field, pos_tagger)
    if how.field == SUPERSENSE:
        tagger = tagger.reweighted(np.where(np.array(tagger.labels) == NOTHING, _CATCH_ALL, 1))
    return Pipeline(tagger, pos_tagger=pos_tagger)

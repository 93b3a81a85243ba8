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
from lrtag.taggers.base import StorableTagger, decode
from lrtag.text.segmenter import Segmenter
from lrtag.vectors.counts import count_cues
from lrtag.vectors.cues import PAPER_KINDS, CueText
from lrtag.vectors.embedder import Embedder


def two_pass(
    gold: Labelled,
    raw: Corpus,
    field: Field,
    closed_classes: Collection[str],
    seed: int,
    threads: int,
) -> StorableTagger:
    def one_pass(text: CueText) -> StorableTagger:
        vectors = train_mse(
            count_cues(text, PAPER_KINDS), MseSettings(), "the raw text", seed, threads
        )
        embedder = Embedder.of(vectors.words, vectors.matrix, learn_mimick(vectors, seed, threads))
        return train_tagger(gold, embedder, None, Training(field, "lample", seed, threads))

    check_closed_classes(gold.annotation.labels, closed_classes)
    counts = dict(zip(raw.types, raw.counts().tolist(), strict=True))
    by_type = Annotation.of_values(
        Segmenter.train(counts, MAX_MORFESSOR_TYPES, seed).segment(raw.types)
    )
    text = CueText(raw, Annotation(by_type.labels, by_type.tags[raw.ids]), None, closed_classes)
    first = one_pass(text)
    return one_pass(replace(text, tags=Annotation(first.labels, decode(first, raw, threads)[0])))

"""From annotation and raw text to the best tagger: pretraining, teachers, and their student."""

from dataclasses import replace
from functools import partial

import numpy as np

from lrtag.corpus import Corpus, Labelled
from lrtag.fields import Field
from lrtag.recipes.word_vectors import cue_embedder
from lrtag.taggers import bilstm_training as bilstm
from lrtag.taggers.base import Tagger
from lrtag.taggers.bilstm import BilstmTagger, Encoder
from lrtag.taggers.combination import Combination
from lrtag.taggers.targets import Targets
from lrtag.threads import together
from lrtag.vectors.embedder import Embedder

_LEAST_RAW = 2000  # vectors from fewer words do more harm than good
_AMPLE_RAW = 50_000
_TEACHERS = 2
_TAUGHT_WORDS = 200_000
_SHARPENING = 2.0


def pretrained_encoder(annotated: Corpus, text: Corpus, seed: int, threads: int) -> Encoder:
    """All that can be learned without labels. `text` includes the annotated words."""
    raw_words = text.size - annotated.size
    embedder = cue_embedder(text, seed, threads) if raw_words >= _LEAST_RAW else Embedder.empty()
    embedder = replace(embedder, scale=min(1.0, (raw_words / _AMPLE_RAW) ** 0.5))
    encoder = bilstm.new_encoder(embedder, annotated, text)
    if not embedder.dim:
        return encoder
    steps = int(np.clip(text.size**0.5 * 2, 20, 1000))
    return bilstm.pretrain(encoder, text, steps, np.random.default_rng([seed, 1]), threads)


def self_train(
    encoder: Encoder, gold: Labelled, raw: Corpus, field: Field, seed: int, threads: int
) -> BilstmTagger:
    """Teachers learn from the gold and tag raw text; one student learns from both."""
    rng = np.random.default_rng([seed, 2])
    train = partial(bilstm.train, encoder, field, gold.annotation.labels)
    lesson, schedule = bilstm.gold_plan(Targets.of_gold(gold))
    jobs = [
        partial(train, [lesson], schedule, rng=own, threads=1, name=f"Training teacher {number}")
        for number, own in enumerate(rng.spawn(_TEACHERS), 1)
    ]
    teachers: list[Tagger] = list(together(jobs, threads))
    sample = raw.sample(_TAUGHT_WORDS, rng)
    taught = Targets.of_teacher(Combination(teachers), sample, _SHARPENING, threads)
    lessons = [replace(lesson, rows=max(2, lesson.rows // 3)), bilstm.Lesson(taught, 10)]
    steps = schedule.steps + int(min(400, sample.size**0.5))
    return train(lessons, replace(schedule, steps=steps, shards=2), rng=rng, threads=threads)

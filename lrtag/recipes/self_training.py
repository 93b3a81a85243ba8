"""From annotation and raw text to the best tagger: pretraining, teachers, and their student."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from lrtag.corpus import Corpus, Labelled
from lrtag.fields import Field
from lrtag.neural.training import Schedule
from lrtag.recipes.word_vectors import cue_embedder
from lrtag.taggers import bilstm_training as bilstm
from lrtag.taggers.base import Tagger, labels_after
from lrtag.taggers.bilstm import BilstmTagger, Encoder
from lrtag.taggers.combination import Combination
from lrtag.taggers.targets import Targets
from lrtag.threads import together
from lrtag.vectors.embedder import Embedder

if TYPE_CHECKING:
    from lrtag.neural.pretrained import PretrainedEncoder

_LEAST_RAW = 2000  # vectors from fewer words do more harm than good
_AMPLE_RAW = 50_000
_AMPLE_GOLD = 30_000
TAUGHT_WORDS = 200_000
_ROWS = 14
# A student that sees less than its teacher did has to find the label in the context.
_STUDENT_NOISE, _STRANGENESS = bilstm.Noise(0.3, 0.4, 0.3, 0.3), 2.0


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


def train_on_gold(
    start: Encoder | BilstmTagger,
    gold: Labelled,
    rng: np.random.Generator,
    *,
    field: Field,
    labels: list[str],
    name: str = "Training the tagger",
    effort: float = 1.0,
) -> BilstmTagger:
    """One network on one thread, so that several can be trained side by side."""
    lesson, plan = bilstm.gold_plan(Targets.of_gold(gold, labels))
    plan = replace(plan, steps=int(plan.steps * effort), rate=plan.rate * effort**0.6)
    start = bilstm.extended(start, gold.corpus)
    return bilstm.train(
        start, [lesson], plan, field=field, labels=labels, rng=rng, threads=1, name=name
    )


def _student_plan(steps: float) -> Schedule:
    return Schedule(max(100, int(steps)), rate=0.008, decay=0.05, shards=2)


def train_student(
    start: Encoder | BilstmTagger,
    teacher: Tagger,
    raw: Corpus,
    others: Sequence[bilstm.Lesson],
    rng: np.random.Generator,
    threads: int,
) -> BilstmTagger:
    """A tagger that learns from the teacher's labels for raw text, and from other lessons."""
    lessons = [
        *others,
        bilstm.Lesson(
            Targets.of_teacher(teacher, raw, threads),
            _ROWS - sum(other.rows for other in others),
            _STRANGENESS,
        ),
    ]
    return bilstm.train(
        start,
        lessons,
        _student_plan(min(1.2 * raw.size**0.5, 500)),
        field=teacher.field,
        labels=teacher.labels,
        rng=rng,
        threads=threads,
        name="Training the student",
        noise=_STUDENT_NOISE,
    )


def self_train(
    start: Encoder | BilstmTagger,
    gold: Labelled,
    text: Corpus,
    field: Field,
    seed: int,
    threads: int,
    outside: "PretrainedEncoder | None" = None,
) -> BilstmTagger:
    """Teachers learn from the gold and tag raw text. A student learns from that, then from gold.

    `text` includes the gold's words.
    """
    rng, start = np.random.default_rng([seed, 2]), bilstm.extended(start, gold.corpus)
    labels = (
        labels_after(start, gold) if isinstance(start, BilstmTagger) else gold.annotation.labels
    )
    train = partial(train_on_gold, field=field, labels=labels)
    targets = Targets.of_gold(gold, labels)
    words = gold.annotation.known.sum()
    # A student would have nothing new to learn.
    if words > text.size / 1.5 or (words > _AMPLE_GOLD and not outside):
        lesson, plan = bilstm.gold_plan(targets, shards=2)
        return bilstm.train(
            start, [lesson], plan, field=field, labels=labels, rng=rng, threads=threads
        )

    def pair(name: str, start: Encoder | BilstmTagger, effort: float) -> list[BilstmTagger]:
        jobs = [
            partial(train, start, gold, own, name=f"{name} {number} of 2", effort=effort)
            for number, own in enumerate(rng.spawn(2), 1)
        ]
        return together(jobs, threads)

    teacher: Tagger = Combination(pair("Training teacher", start, 1))
    sample, lesson = text.sample(TAUGHT_WORDS, rng), replace(bilstm.gold_plan(targets)[0], rows=2)
    if outside:
        from lrtag.recipes import outside_teacher

        own = np.random.default_rng([seed, 4])  # an encoder that is left out changes nothing
        judge = partial(train, start, name="Cross-validating")
        if taught := outside_teacher.lesson_from(
            outside, gold, sample, teacher, judge, own, threads
        ):
            # These labels rest on words that only the encoder knows, so no word is hidden.
            student = bilstm.train(
                start,
                [lesson, bilstm.Lesson(taught, _ROWS - lesson.rows)],
                _student_plan(3 * taught.corpus.size**0.5),
                field=field,
                labels=labels,
                rng=own,
                threads=threads,
                name="Learning from the encoder",
            )
            return bilstm.averaged(pair("Fine-tuning", student, 0.25))
    student = train_student(start, teacher, sample, [lesson], rng, threads)
    return bilstm.averaged(pair("Fine-tuning", student, 0.5))

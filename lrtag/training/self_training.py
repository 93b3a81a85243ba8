"""From annotation and raw text to the best tagger: pretraining, teachers, and their student."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from lrtag.data.corpus import Corpus, Labelled
from lrtag.data.fields import Field
from lrtag.data.sentences import MISC
from lrtag.features.embedder import Embedder
from lrtag.features.word_vectors import cue_embedder
from lrtag.model.combination import Combination
from lrtag.model.network import BilstmTagger, Encoder
from lrtag.model.tagger import Tagger, labels_after
from lrtag.neural.training import Schedule
from lrtag.runtime.progress import log
from lrtag.runtime.threads import together
from lrtag.training import network as bilstm
from lrtag.training.supervised import gold_targets, train_on_gold, variants
from lrtag.training.tag_dictionary import WithDictionary
from lrtag.training.targets import Targets

if TYPE_CHECKING:
    from lrtag.neural.pretrained import PretrainedEncoder

_LEAST_RAW = 2000  # vectors from fewer words do more harm than good
_AMPLE_RAW = 50_000
_AMPLE_GOLD = 30_000
TAUGHT_WORDS = 200_000
_ROWS = 14
_GRAMMAR_DIM, _MEANING_DIM = 32, 64  # narrow vectors have room for little but grammar
_STUDENT_NOISE, _STRANGENESS = bilstm.Noise(0.3, 0.4, 0.3, 0.3), 2.0


def pretrained_encoder(
    annotated: Corpus, text: Corpus, field: Field, seed: int, threads: int
) -> Encoder:
    """All that can be learned without labels. `text` includes the annotated words."""
    raw_words = text.size - annotated.size
    dim = _MEANING_DIM if field.column == MISC else _GRAMMAR_DIM
    embedder = (
        cue_embedder(text, dim, seed, threads) if raw_words >= _LEAST_RAW else Embedder.empty()
    )
    embedder = replace(embedder, scale=min(1.0, (raw_words / _AMPLE_RAW) ** 0.5))
    encoder = bilstm.new_encoder(embedder, annotated, text)
    if not embedder.dim:
        return encoder
    steps = int(np.clip(text.size**0.5 * 2, 20, 1000))
    return bilstm.pretrain(encoder, text, steps, np.random.default_rng([seed, 1]), threads)


def train_student(
    start: Encoder | BilstmTagger,
    teacher: Tagger,
    taught: Targets,
    others: Sequence[bilstm.Lesson],
    rng: np.random.Generator,
    threads: int,
    *,
    hiding: bool = True,
) -> BilstmTagger:
    """A tagger like the teacher, from labels for raw text and from other lessons.

    A student that sees less than its teacher did has to find the label in the context. Without
    `hiding` it has to learn the words themselves, which takes longer.
    """
    rows, root = _ROWS - sum(other.rows for other in others), taught.corpus.size**0.5
    steps = min(1.2 * root, 500) if hiding else 3 * root
    return bilstm.train(
        start,
        [*others, bilstm.Lesson(taught, rows, _STRANGENESS * hiding)],
        Schedule(max(100, int(steps)), rate=0.008, decay=0.05, shards=2),
        field=teacher.field,
        labels=teacher.labels,
        rng=rng,
        threads=threads,
        name="Training the student",
        noise=_STUDENT_NOISE if hiding else bilstm.TRAINING_NOISE,
    )


def _advised(
    teacher: Tagger, start: Encoder | BilstmTagger, gold: Labelled, rng: np.random.Generator
) -> Tagger:
    """With a dictionary, unless a translation, a lexicon or POS tags have taught it more."""
    if isinstance(start, Encoder) and start.embedder.width == start.embedder.dim > 0:
        return WithDictionary(teacher, start, gold, rng)
    return teacher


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

    def pair(name: str, start: Encoder | BilstmTagger, effort: float) -> list[BilstmTagger]:
        jobs = [
            partial(train, start, gold, own, name=f"{name} {number} of 2", effort=effort)
            for number, own in enumerate(rng.spawn(2), 1)
        ]
        return together(jobs, threads)

    words = gold.annotation.known.sum()
    if words > text.size / 1.5:  # a student would have nothing new to learn
        if outside:
            log.warning("the encoder is left out: it needs half as much raw text as annotation.")
        return train(start, gold, rng, threads=threads)
    enough = train(start, gold, rng, threads=threads) if words > _AMPLE_GOLD else None
    if enough and not outside:
        return enough
    teacher: Tagger = enough or Combination(pair("Training teacher", start, 1))
    sample, lessons = text.sample(TAUGHT_WORDS, rng), [bilstm.Lesson(gold_targets(gold, labels), 2)]
    teacher = _advised(teacher, start, gold, rng)
    if outside:
        from lrtag.training.outside_teacher import lesson_from

        def judge(part: Labelled, rng: np.random.Generator) -> Tagger:
            return _advised(train(start, part, rng, name="Cross-validating"), start, part, rng)

        own = np.random.default_rng([seed, 4])  # an encoder that is left out changes nothing
        if taught := lesson_from(outside, gold, sample, teacher, judge, own, threads):
            student = train_student(start, teacher, taught, lessons, own, threads, hiding=False)
            return bilstm.averaged(pair("Fine-tuning", student, 0.25))
        if enough:
            return enough
    taught = Targets.of_teacher(teacher, sample, threads)
    lessons += variants(bilstm.Lesson(taught, 4, _STRANGENESS), field, rng)
    student = train_student(start, teacher, taught, lessons, rng, threads)
    return bilstm.averaged(pair("Fine-tuning", student, 0.5))

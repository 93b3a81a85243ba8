"""From annotation and raw text to the best network: teachers, and then their student."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from lrtag.data.corpus import Corpus
from lrtag.data.datasets import Dataset
from lrtag.data.fields import Field
from lrtag.model.network import Network
from lrtag.neural.training import Schedule
from lrtag.runtime.run import Run
from lrtag.runtime.threads import together
from lrtag.training.network import TRAINING_NOISE, Codecs, Lesson, averaged, train, with_features_of
from lrtag.training.supervised import CONTEXT, codecs_for, respelt_lessons, train_on_gold
from lrtag.training.supervision import Course
from lrtag.training.tag_dictionary import TagDictionary
from lrtag.training.teachers import Teacher, combinations_in
from lrtag.training.torch_backbone import Noise

TAUGHT_WORDS = 200_000
LEAST_RAW = 20_000  # words, for a student of borrowed labels
_AMPLE_GOLD = 30_000
_ROWS = 14
_STUDENT_NOISE, _DISGUISE = Noise(vector=0.3, spelling=0.4, inputs=0.3, states=0.3), 2.0


@dataclass(frozen=True)
class Gold:
    """Annotation in the language itself, as a source of supervision."""

    data: Dataset

    def has(self, field: Field) -> bool:
        return field in self.data.labels

    def teach(self, network: Network, course: Course) -> Network:
        if not course.ends_with_gold:
            return network
        return SelfTraining(network, self.data, course).finished()


def train_student(
    start: Network,
    codecs: Codecs,
    taught: Dataset,
    others: Sequence[Lesson],
    rng: np.random.Generator,
    run: Run,
    *,
    hiding: bool = True,
) -> Network:
    """A network that learns from a teacher's labels for raw text, and from other lessons.

    A student that sees less than its teacher did has to find the label in the context. Without
    `hiding` it has to learn the words themselves, which takes longer.
    """
    rows, root = _ROWS - sum(other.rows for other in others), taught.corpus.size**0.5
    steps = min(1.2 * root, 500) if hiding else 3 * root
    return train(
        start,
        [*others, Lesson(taught, rows, _DISGUISE * hiding)],
        Schedule(max(100, int(steps)), rate=0.008, decay=0.05, shards=2),
        codecs=codecs,
        rng=rng,
        run=run,
        name="Training the student",
        noise=_STUDENT_NOISE if hiding else TRAINING_NOISE,
    )


class SelfTraining:
    """Teachers learn from the gold and tag raw text. A student learns from that, then from gold."""

    def __init__(self, start: Network, gold: Dataset, course: Course) -> None:
        self.course, self.rng = course, np.random.default_rng([course.run.seed, 2])
        self.codecs = codecs_for(gold, course.fields, start)
        self.gold = replace(gold.only(course.fields), corpus=course.prepared(gold.corpus))
        self.start = with_features_of(start, gold.corpus)
        self.train = partial(train_on_gold, codecs=self.codecs, run=course.run)
        words = int(self.gold.known.sum())
        self.has_enough_text = words <= course.text.size / 1.5  # or a student learns nothing new
        self._has_ample_gold = words > _AMPLE_GOLD

    def finished(self) -> Network:
        if self._has_ample_gold or not self.has_enough_text:
            return self._single
        taught = self.teacher.label(self.sample, self.course.run.threads)
        respelt = respelt_lessons(Lesson(taught, 4, _DISGUISE), self.rng)
        return self.fine_tuned(self.student(taught, self.rng, respelt), 0.5, self.teacher)

    @cached_property
    def _single(self) -> Network:
        return self.train(self.start, self.gold, self.rng)

    @cached_property
    def sample(self) -> Corpus:
        """The raw text that the student practises on."""
        return self.course.prepared(self.course.text.sample(TAUGHT_WORDS, self.rng))

    @cached_property
    def teacher(self) -> Teacher:
        if self._has_ample_gold:
            return self.teacher_of([self._single], self.gold, self.rng)
        return self.teacher_of(self._pair("Training teacher", self.start, 1), self.gold, self.rng)

    def teacher_of(
        self, networks: Sequence[Network], gold: Dataset, rng: np.random.Generator
    ) -> Teacher:
        """With a dictionary, unless a translation, a lexicon or POS tags have taught them more."""
        embedder, backbone, dictionary = self.start.backbone.embedder, self.course.pretrained, None
        if backbone and embedder.width == embedder.dim > 0:
            dictionary = TagDictionary(backbone, gold, self.codecs, rng)
        return Teacher(networks, dictionary, combinations_in(gold, self.codecs))

    def student(
        self,
        taught: Dataset,
        rng: np.random.Generator,
        more: Sequence[Lesson] = (),
        hiding: bool = True,
    ) -> Network:
        lessons, run = [Lesson(self.gold.near_labels(CONTEXT), 2), *more], self.course.run
        return train_student(self.start, self.codecs, taught, lessons, rng, run, hiding=hiding)

    def fine_tuned(
        self, network: Network, effort: float, teacher: Teacher | None = None
    ) -> Network:
        return averaged(self._pair("Fine-tuning", network, effort, teacher))

    def _pair(
        self, name: str, start: Network, effort: float, teacher: Teacher | None = None
    ) -> list[Network]:
        train = partial(self.train, start, self.gold, shards=1, effort=effort, teacher=teacher)
        jobs = [
            partial(train, own, name=f"{name} {n} of 2")
            for n, own in enumerate(self.rng.spawn(2), 1)
        ]
        return together(jobs, self.course.run.threads)

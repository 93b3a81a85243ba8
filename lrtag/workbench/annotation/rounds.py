"""The jobs that run behind the page. They import torch when they run, and the server never does."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from lrtag.data.arrays import Floats, Ints
from lrtag.data.corpus import Corpus
from lrtag.data.datasets import Dataset
from lrtag.data.fields import Field
from lrtag.features.spelling import normalised
from lrtag.formats import documents
from lrtag.formats.documents import Document
from lrtag.model.backbone import Backbone
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import run_heads
from lrtag.runtime.run import Run
from lrtag.runtime.threads import serial_blas
from lrtag.segment.tokenizer import Tokenizer
from lrtag.tagging.steps import steps_for
from lrtag.training.gold import fields_to_read, merged, with_helpers
from lrtag.workbench.annotation.gold_file import Held
from lrtag.workbench.selection import Selecting, best_words, doubts_about

QUESTIONS = 60  # that a round chooses; the next one is ready long before they run out
_SAMPLE = 25_000  # words to choose among, so that a round takes no longer in a long text
_GAUGED = 5000  # words whose confidence stands for the text's
_SUSPECTS = 50
_GOLD = "the gold"


@dataclass(frozen=True)
class Setting:
    """What stays the same throughout a session."""

    text: Corpus
    raw: Corpus  # further text
    more_gold: Sequence[Document]
    fields: Sequence[Field]
    given: Pipeline | None  # the model that the session started from
    run: Run

    @property
    def all_text(self) -> Corpus:
        return Corpus.join([self.text, self.raw])

    def read(self, gold: bytes) -> list[Document]:
        """No label is refused as a slip: the page showed each before it was chosen."""
        if not gold:
            return []
        fields = fields_to_read(self.fields)
        document = documents.load(Held(_GOLD, gold), fields, spacing=True)
        labels = (label for own in document.annotations.values() for label in own.labels)
        meant = {part for label in labels for part in [label, *label.split("|")]}
        return [replace(document, meant_labels=list(meant))]

    def dataset(self, annotated: Sequence[Document]) -> Dataset:
        fields = with_helpers(self.fields, annotated)
        return merged(annotated, fields) if fields else Dataset(Corpus.join([]), {})


def warm_up(setting: Setting) -> None:
    """Load torch before the first answer is there to learn from."""
    import_module("lrtag.training.adapting")


def pretrain(setting: Setting) -> Backbone:
    from lrtag.training.pretraining import pretrained

    with serial_blas():
        return pretrained(Corpus.join([]), setting.all_text, setting.fields, setting.run)


def build_model(setting: Setting, backbone: Backbone, gold: bytes) -> Pipeline | None:
    """What `lrtag build` would make of the gold, or `build --init` if a model was given."""
    from lrtag.training.adapting import STEPS, adapted
    from lrtag.training.build import Materials, build
    from lrtag.training.self_training import Gold

    annotated, given = [*setting.more_gold, *setting.read(gold)], setting.given
    data = setting.dataset(annotated)
    fields = [field for field in setting.fields if field in data.labels]
    if not fields:
        return given
    with serial_blas():
        if given and not setting.more_gold and set(fields) <= set(given.fields):
            # A rebuild would drop the labels that this gold has not come to yet.
            steps = max(STEPS, int(data.known.sum()) // 3)
            tuned = adapted(given, backbone, data, data, fields, setting.run, steps) or given
            renewed = renew_open_fields(setting, gold)
            return renewed.over(tuned) if renewed else tuned
        model = build(Materials(setting.all_text, Gold(data)), fields, setting.run, backbone, given)
    return model.over(given) if given else model


def renew_open_fields(setting: Setting, gold: bytes) -> Pipeline | None:
    from lrtag.training.adapting import open_fields_model

    data = setting.dataset([*setting.more_gold, *setting.read(gold)])
    with serial_blas():
        return open_fields_model(data, setting.all_text, setting.fields, setting.given, setting.run)


def learn_tokenizer(setting: Setting, gold: bytes) -> Tokenizer:
    return Tokenizer.learn([*setting.more_gold, *setting.read(gold)])


def adapt(
    setting: Setting, base: Pipeline | None, backbone: Backbone | None, gold: bytes, recent: bytes
) -> Pipeline | None:
    """Teach the base model the `recent` part of the gold."""
    from lrtag.training.adapting import adapted

    data = setting.dataset([*setting.more_gold, *setting.read(gold)])
    new = setting.dataset(setting.read(recent))
    with serial_blas():
        return adapted(base, backbone, data, new, setting.fields, setting.run)


def survey(
    setting: Setting, model: Pipeline | None, gold: bytes, skipped: Collection[str], revision: int
) -> tuple[Ints, Floats]:
    """The words of the text to ask about next, the most useful first; and the model's confidence
    in the first field, for a sample of the text."""
    annotated = [*setting.more_gold, *setting.read(gold)]
    rng = np.random.default_rng([setting.run.seed, revision])
    with serial_blas():
        heads = [step.head for step in steps_for([model])] if model else []
        sentences = np.sort(setting.text.sample_numbers(_SAMPLE, rng))
        pool, first = setting.text.take(sentences), setting.fields[0]
        doubts, likeness, _ = doubts_about(pool, heads, setting.fields, 1)
        words = normalised(pool)
        doubts[np.array([form in skipped for form in words.types])[words.ids]] = 0
        wanted = Selecting(setting.fields, QUESTIONS)
        best = best_words(pool, doubts, likeness, annotated, wanted, int(rng.integers(1 << 31)))
        confidences = np.empty(0)
        if model and first in model.fields:
            sample = setting.text.sample(_GAUGED, np.random.default_rng(0))
            confidences = np.asarray(run_heads(heads, sample, confidence=True)[first].confidences)
    return setting.text.words_of(sentences)[best], confidences


def suspects(
    setting: Setting, backbone: Backbone | None, gold: bytes, field: Field
) -> list[tuple[int, str, str]]:
    """Words of the gold, each with a likelier label and the reason."""
    from lrtag.workbench.suspects import suspects_in

    (document,) = setting.read(gold)
    found = suspects_in(document, Corpus.join([]), field, None, setting.run, backbone)[:_SUSPECTS]
    words = np.searchsorted(document.lines, [suspect.line for suspect in found]).tolist()
    return [(word, own.suggestion, own.reason) for word, own in zip(words, found, strict=True)]

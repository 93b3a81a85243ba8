"""Sentences as a page shows them: each word with its labels, and the guesses for those it lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lrtag.data.corpus import Annotation, Corpus
from lrtag.data.fields import LEMMA_FIELD, MORPHS, TRANSLATION, UNKNOWN_GLOSS, Field, misc_value
from lrtag.data.sentences import FORM, MISC
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import LONGEST_SENTENCE, Tagger
from lrtag.tagging.steps import steps_for
from lrtag.workbench.annotation.passages import Passage
from lrtag.workbench.annotation.text import Text

_CHOICES = 3
_LEAST_CHANCE = 0.005


@dataclass(frozen=True)
class Ref:
    """A word as a page saw it."""

    start: int  # of its sentence
    word: int
    stamp: int


@dataclass(frozen=True)
class Choice:
    label: str
    chance: float | None = None  # where the model gives one
    reason: str = ""  # otherwise, why it is offered


@dataclass(frozen=True)
class WordView:
    ref: Ref
    form: str
    is_joined: bool  # no space follows
    token: str  # the contraction that it is part of, or ""
    note: str
    is_skipped: bool
    labels: dict[str, str | None]  # by field, what a person has decided
    choices: dict[str, list[Choice]]  # by field, the best first


@dataclass(frozen=True)
class SentenceView:
    start: int
    number: int | None  # in the text, from 1; None for a sentence that only the gold has
    translation: str
    words: list[WordView]


def model_choices(
    model: Pipeline | None, passages: Sequence[Passage], fields: Sequence[Field]
) -> dict[Field, list[list[Choice]]]:
    """For each field and word. Each head heeds what the person has decided in the other fields."""
    if not (model and passages):
        return {}
    corpus = Corpus.of_sentences([passage.forms for passage in passages]).cut(LONGEST_SENTENCE)
    decided = {
        field: Annotation.of_values([label for own in passages for label in own.labels[field]])
        for field in (*fields, TRANSLATION)
    }
    for field, labels in decided.items():
        corpus = corpus.with_tags(field.name, labels) if labels.labels else corpus
    choices = {}
    for head, *_ in steps_for([model]):
        if isinstance(head, Tagger):
            chances = head.predict(corpus).probabilities
            best = np.argsort(-chances, axis=1, kind="stable")[:, :_CHOICES]
            guesses = Annotation(head.labels, best[:, 0])
            choices[head.field] = [
                [Choice(head.labels[t], float(row[t])) for t in tags if row[t] >= _LEAST_CHANCE]
                for tags, row in zip(best.tolist(), chances, strict=True)
            ]
        else:
            guesses, confidences = head.guess(corpus, confidence=True)
            pairs = zip(guesses.values(), np.nan_to_num(np.asarray(confidences)), strict=True)
            choices[head.field] = [[_open_choice(a, float(b))] if a else [] for a, b in pairs]
        known = decided[head.field].filled_from(guesses) if head.field in decided else guesses
        corpus = corpus.with_tags(head.field.name, known)
    return choices


def _open_choice(label: str, chance: float) -> Choice:
    return Choice(label, None, "incomplete") if UNKNOWN_GLOSS in label else Choice(label, chance)


def sentence_views(
    passages: Sequence[Passage],
    text: Text,
    model: Pipeline | None,
    unlearned: Mapping[Field, Mapping[str, str]],
) -> list[SentenceView]:
    """`unlearned` has, for each field, the latest label of each form that the model has yet to
    learn. It and any label in the text itself come before the model's guesses."""
    fields, views, first = list(unlearned), [], 0
    guessed = model_choices(model, passages, fields)
    for passage in passages:
        own = {field: text.own_labels(passage, field) for field in fields}
        misc, tokens = list(passage.sentence.columns[MISC]), [""] * len(passage.forms)
        for word, size, cells in passage.sentence.ranges():
            misc[word : word + size] = [*"_" * (size - 1), cells[MISC]]
            tokens[word : word + size] = [cells[FORM]] * size
        words = []
        for word, form in enumerate(passage.forms):
            choices = {
                field.name: _offered(
                    guessed[field][first + word] if field in guessed else [],
                    own[field].get(passage.spots[word]),
                    unlearned[field].get(passage.normal_forms[word]),
                    form if field in (LEMMA_FIELD, MORPHS) else None,
                )
                for field in fields
            }
            words.append(
                WordView(
                    Ref(passage.start, word, passage.stamp(word)),
                    form,
                    misc_value(misc[word], "SpaceAfter") == "No",
                    tokens[word],
                    passage.note(word),
                    passage.is_skipped(word),
                    {field.name: passage.labels[field][word] for field in fields},
                    choices,
                )
            )
        number = text.number_at(passage.start) + 1 if text.has(passage.start) else None
        translation = passage.labels[TRANSLATION][0] or ""
        views.append(SentenceView(passage.start, number, translation, words))
        first += len(words)
    return views


def _offered(
    guesses: list[Choice], in_text: str | None, latest: str | None, form: str | None
) -> list[Choice]:
    given = ((in_text, "in the text"), (latest, "as before"))
    offers = [*(Choice(label, None, reason) for label, reason in given if label), *guesses]
    offers += [Choice(form, None, "unchanged")] if form else []
    firsts = {offer.label: offer for offer in reversed(offers)}
    return [firsts[label] for label in dict.fromkeys(offer.label for offer in offers)]

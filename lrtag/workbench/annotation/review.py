"""Looking over the work: how far it has come, every line with a word, and doubtful labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lrtag.data.corpus import nfc
from lrtag.errors import UsageError
from lrtag.features.spelling import normal_form
from lrtag.workbench.annotation.estimate import LEAST_WORDS
from lrtag.workbench.annotation.passages import Passage
from lrtag.workbench.annotation.session import Session
from lrtag.workbench.annotation.views import WordView

PAGE = 30  # lines
_CONTEXT = 6  # words on each side
_LEAST_FOR_SUSPECTS = 30


@dataclass(frozen=True)
class Label:
    label: str
    help: str
    count: int


@dataclass(frozen=True)
class FieldView:
    name: str
    is_free: bool  # any text is a label, as for lemmas
    is_closed: bool  # no new label can be made
    labels: list[Label]


@dataclass(frozen=True)
class Status:
    text: str
    gold: str
    sentences: int
    words: int  # that have a label in the main field
    main_field: str
    revision: int
    learned: int  # the revision that the guesses know
    has_model: bool
    activity: list[str]
    fields: list[FieldView]
    undoable: str | None
    notices: list[str]
    file_fault: str
    training_fault: str
    curve: list[tuple[int, float]]
    curve_starts_at: int = LEAST_WORDS


@dataclass(frozen=True)
class Line:
    before: str
    word: WordView
    after: str
    suggestion: str = ""
    reason: str = ""


@dataclass(frozen=True)
class Lines:
    lines: list[Line]
    total: int
    page: int = PAGE


class Review:
    def __init__(self, session: Session) -> None:
        self._session = session

    def status(self) -> Status:
        learner, fields = self._session.learner, []
        with self._session.current() as fault:
            for field, tagset in self._session.tagsets.items():
                counts = {} if field.is_open else self._session.label_counts(field)
                names = dict.fromkeys([*tagset.help, *counts])
                labels = [Label(own, tagset.help.get(own, ""), counts.get(own, 0)) for own in names]
                fields.append(FieldView(field.name, field.is_open, tagset.is_closed, labels))
            return Status(
                self._session.text.source.name,
                str(self._session.gold.path),
                len(self._session.text.corpus),
                self._session.snapshot().count(self._session.main_field),
                self._session.main_field.name,
                self._session.gold.revision,
                learner.adapted_to,
                learner.model is not None,
                list(learner.activity.copy().values()),
                fields,
                self._session.undoable,
                list(self._session.notices),
                fault,
                " ".join(dict.fromkeys(learner.faults.copy().values())),
                learner.progress.curve,
            )

    def concordance(self, form: str, first: int = 0) -> Lines:
        """A page of the places where a word occurs, whatever its case, in the order of the text."""
        wanted, text, gold = normal_form(nfc(form).strip()), self._session.text, self._session.gold
        with self._session.current():
            annotated = [
                passage.spots[word]
                for passage in gold.passages.values()
                if wanted in passage.normal_forms
                for word, own in enumerate(passage.normal_forms)
                if own == wanted
            ]
            words = text.occurrences(wanted)
            words = words[~gold.layout.in_gold(text.starts_of(words))]
            starts = np.append(text.starts_of(words), [spot.start for spot in annotated])
            found = []
            for number in np.argsort(starts, kind="stable")[max(first, 0) :][:PAGE].tolist():
                is_bare = number < len(words)
                spot = text.spot(words[number]) if is_bare else annotated[number - len(words)]
                if (passage := gold.at(spot.start)) and spot in passage.spots:
                    found.append((passage, passage.spots.index(spot)))
            return Lines(_lines(self._session, found), len(starts))

    def flagged(self, first: int = 0) -> Lines:
        """A page of the words that were skipped or have a note."""
        with self._session.current():
            found = [
                (own, word) for own in self._session.gold.passages.values() for word in own.flagged
            ]
            return Lines(_lines(self._session, found[max(first, 0) :][:PAGE]), len(found))

    def suspects(self, field: str) -> Lines:
        """What `lrtag check --suspects` finds. It trains taggers, and so takes a while."""
        own = self._session.field(field)
        with self._session.current():
            gold = self._session.snapshot()
        if gold.count(own) < _LEAST_FOR_SUSPECTS:
            raise UsageError(
                f"Annotate {_LEAST_FOR_SUSPECTS} words first: each is judged by the rest."
            )
        words = [(passage, word) for passage in gold.passages for word in range(len(passage.forms))]
        doubted = self._session.learner.suspects(gold, own)
        with self._session.current():
            lines = _lines(self._session, [words[word] for word, _, _ in doubted])
        lines = [
            replace(line, suggestion=suggestion, reason=reason)
            for line, (_, suggestion, reason) in zip(lines, doubted, strict=True)
        ]
        return Lines(lines, len(lines), max(len(lines), 1))


def _lines(session: Session, found: Sequence[tuple[Passage, int]]) -> list[Line]:
    passages = list({passage.start: passage for passage, _ in found}.values())
    views = {view.start: view.words for view in session.views(passages)}

    def spaced(words: Sequence[WordView]) -> str:
        return "".join(word.form + " " * (not word.is_joined) for word in words)

    lines = []
    for passage, word in found:
        words = views[passage.start]
        before, after = words[max(word - _CONTEXT, 0) : word], words[word + 1 :][:_CONTEXT]
        gap = " " * (not words[word].is_joined)
        lines.append(Line(spaced(before), words[word], gap + spaced(after).rstrip()))
    return lines

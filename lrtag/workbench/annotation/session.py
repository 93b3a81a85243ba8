"""What a person can do while annotating. A method that returns has saved its decision."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lrtag.data.fields import Field
from lrtag.errors import DataError, LrtagError, UsageError, quoted
from lrtag.workbench.annotation import resegmenting
from lrtag.workbench.annotation.gold_file import GoldFile, Passages
from lrtag.workbench.annotation.learner import Learner, Snapshot
from lrtag.workbench.annotation.passages import SKIPPED_KEY, Passage
from lrtag.workbench.annotation.questions import Questions, is_open
from lrtag.workbench.annotation.tagsets import Tagset, tidied
from lrtag.workbench.annotation.views import Ref, SentenceView, model_choices, sentence_views

Recut = Literal["split word", "join words", "split sentence", "join sentences"]
_LONGEST_NOTE = 2000


class Conflict(LrtagError):
    """A page asked to change a word that is no longer as it shows it."""


@dataclass(frozen=True)
class Decision:
    ref: Ref
    field: str
    label: str | None  # None takes a label away


@dataclass(frozen=True)
class Focus:
    """A word in its sentence, between the sentences before and after."""

    sentence: SentenceView
    word: int
    before: tuple[int, str] | None  # its start and its text
    after: tuple[int, str] | None


@dataclass(frozen=True)
class Done:
    """What was saved, and the word to show for it."""

    summary: str
    start: int
    word: int


class _Step(NamedTuple):
    done: Done
    before: Passages
    answers: list[tuple[float, bool]]  # the record of the model's guesses, as it was


class Session:
    def __init__(self, gold: GoldFile, learner: Learner, tagsets: Mapping[Field, Tagset]) -> None:
        self.gold, self.learner, self.tagsets = gold, learner, tagsets
        self.text, self.fields = gold.text, list(tagsets)
        self.main_field = learner.setting.fields[0]  # the one that is counted and estimated
        self.notices: list[str] = []  # what has happened to the file from outside
        self._questions, self._lock = Questions(gold, learner), threading.RLock()
        self._steps: list[_Step] = []

    @contextmanager
    def current(self, for_writing: bool = False) -> Iterator[str]:
        """Holds the gold still, as the file now has it. Gives any fault that the file has."""
        with self._lock:
            fault = ""
            try:
                if notice := self.gold.refresh():
                    self.notices.append(notice)
                    self._steps.clear()
                    self._questions.reconsider()
                    self.learner.follow(self.snapshot())
            except DataError as error:
                if for_writing:
                    raise
                fault = str(error)
            yield fault

    def snapshot(self) -> Snapshot:
        return Snapshot.of(self.gold)

    @property
    def undoable(self) -> str | None:
        return self._steps[-1].done.summary if self._steps else None

    def field(self, name: str) -> Field:
        for field in self.fields:
            if field.name == name:
                return field
        raise UsageError(f"{quoted(name)} is not one of this session's fields.")

    def label_counts(self, field: Field) -> Counter[str]:
        passages = self.gold.passages.values()
        return Counter(label for passage in passages for _, label in passage.decisions[field])

    def views(self, passages: Sequence[Passage]) -> list[SentenceView]:
        learner, unlearned = self.learner, {}
        learned, model = learner.adapted_to, learner.model
        for field in self.fields:
            since = learner.open_fields_know if field.is_open else learned
            changed = self.gold.since(
                since if model and field in (*model.fields, *model.fills) else -1
            )
            unlearned[field] = dict(pair for own in changed for pair in own.decisions[field])
        return sentence_views(passages, self.text, model, unlearned)

    def question(self, stay: int | None = None, word: int = 0) -> Focus | None:
        """The word most worth asking about, or the given one if it has a field left to fill."""
        with self.current():
            passage = None if stay is None else self.gold.at(stay)
            if passage and word < len(passage.forms) and is_open(passage, word, self.fields):
                return self._focus(passage, word)
            found = self._questions.next()
            return self._focus(*found) if found else None

    def sentence(
        self, place: int | None = None, word: int | None = None, number: int | None = None
    ) -> Focus:
        """The sentence at a place or with a number, by default the first that has a word open. By
        default the focus is on the first open word."""
        with self.current():
            if number is not None:
                place = self.text.start_of(min(max(number, 1), len(self.text.corpus)) - 1)
            passage = self.gold.at(place or 0) or self.gold.at(0)
            assert passage
            while place is None and not self._open_words(passage):
                if not (following := self.gold.at(passage.end)):
                    break
                passage = following
            word = next(iter(self._open_words(passage)), 0) if word is None else word
            return self._focus(passage, min(max(word, 0), len(passage.forms) - 1))

    def _open_words(self, passage: Passage) -> list[int]:
        return [n for n in range(len(passage.forms)) if is_open(passage, n, self.fields)]

    def _focus(self, passage: Passage, word: int) -> Focus:
        places = passage.start - 1, passage.end
        near = (self.gold.at(place) if self.text.has(place) else None for place in places)
        before, after = ((own.start, own.surface) if own else None for own in near)
        return Focus(self.views([passage])[0], word, before, after)

    def decide(self, decisions: list[Decision]) -> Done:
        """Give labels to words, all in one step."""
        if not decisions:
            raise UsageError("There is no label to save.")
        with self.current(for_writing=True):
            changed, label = dict[int, Passage](), None
            asked = [(self._seen(own.ref), own) for own in decisions]
            for passage, own in asked:
                field = self.field(own.field)
                label = None if own.label is None else self._allowed(own.label, field)
                latest = changed.get(passage.start, passage)
                changed[passage.start] = latest.with_labels(field, {own.ref.word: label})
            (first, only), *others = asked
            summary = f"“{first.forms[only.ref.word]}” as {label or 'undecided'}"
            summary = f"{len(decisions)} labels" if others else summary
            done = self._save(changed, Done(summary, first.start, only.ref.word))
            self._compare_with_guesses(asked, changed)
            if any(own.label is None for own in decisions):
                self._questions.reconsider()
            return done

    def _compare_with_guesses(
        self, asked: Sequence[tuple[Passage, Decision]], changed: Mapping[int, Passage]
    ) -> None:
        """A first answer about a word shows how far the model's confidence can be trusted."""
        field, choices = self.main_field, {}
        for passage, decision in asked:
            start, word = passage.start, decision.ref.word
            label = changed[start].labels[field][word]
            if decision.field == field.name and label and passage.labels[field][word] is None:
                if start not in choices:
                    choices[start] = model_choices(self.learner.model, [passage], self.fields)
                for best in choices[start][field][word][:1] if field in choices[start] else ():
                    self.learner.progress.answered(best.chance or 0, best.label == label)

    def _allowed(self, typed: str, field: Field) -> str:
        label, tagset = tidied(typed, field), self.tagsets[field]
        if tagset.is_closed and label not in tagset.help and label not in self.label_counts(field):
            raise UsageError(
                f"{quoted(label)} is not in the tagset. To use your own, start with --tagset."
            )
        return label

    def skip(self, ref: Ref) -> Done:
        return self._edit(ref, "skipping", lambda own: own.with_misc(ref.word, SKIPPED_KEY, "Yes"))

    def note(self, ref: Ref, note: str) -> Done:
        if len(note) > _LONGEST_NOTE:
            raise UsageError(f"A note can have {_LONGEST_NOTE:,} characters. Shorten it.")
        return self._edit(ref, "the note on", lambda passage: passage.with_note(ref.word, note))

    def recut(self, ref: Ref, how: Recut, parts: str = "") -> Done:
        """Split the word into `parts`, or join it with the next; start a sentence at the word, or
        join its sentence with the next."""
        with self.current(for_writing=True):
            passage, word, gone = self._seen(ref), ref.word, {}
            summary = f"{how} at “{passage.forms[word]}”"
            if how == "split word":
                new = [resegmenting.split_word(passage, word, parts, self.fields)]
            elif how == "join words":
                new = [resegmenting.join_words(passage, word, self.fields)]
            elif not self.text.has(passage.start):
                raise UsageError("This sentence is not from the text, so it has to stay one.")
            elif how == "split sentence":
                new = list(resegmenting.split_sentence(passage, word))
            elif following := self.gold.at(passage.end):
                new = [resegmenting.join_sentences(passage, following)]
                gone = {following.start: None}
            else:
                raise UsageError("This is the last sentence of the text.")
            self._questions.reconsider()
            changed = {**gone, **{own.start: own for own in new}}
            return self._save(changed, Done(summary, passage.start, word))

    def undo(self) -> Done:
        with self.current(for_writing=True):
            if not self._steps:
                raise UsageError("There is nothing to undo.")
            self.gold.change(self._steps[-1].before)
            done, _, self.learner.progress.answers = self._steps.pop()
            self._questions.reconsider()
            self.learner.follow(self.snapshot())
            return done

    def _edit(self, ref: Ref, what: str, edit: Callable[[Passage], Passage]) -> Done:
        with self.current(for_writing=True):
            passage = self._seen(ref)
            done = Done(f"{what} “{passage.forms[ref.word]}”", ref.start, ref.word)
            return self._save({passage.start: edit(passage)}, done)

    def _seen(self, ref: Ref) -> Passage:
        passage = self.gold.at(ref.start)
        is_there = passage and passage.start == ref.start and 0 <= ref.word < len(passage.forms)
        if not (passage and is_there and passage.stamp(ref.word) == ref.stamp):
            raise Conflict(
                "That word was changed in another tab or in the file, so this decision was not "
                "saved. The page now shows the word as it is: decide again if you disagree."
            )
        return passage

    def _save(self, passages: Passages, done: Done) -> Done:
        self._steps.append(_Step(done, self.gold.change(passages), self.learner.progress.answers))
        self.learner.follow(self.snapshot())
        return done

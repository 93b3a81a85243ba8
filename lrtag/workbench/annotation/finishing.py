"""What a session leaves besides the gold: a model, and the whole text with labels."""

import os
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from lrtag.data.fields import Field
from lrtag.data.sentences import Sentences
from lrtag.errors import DataError, UsageError
from lrtag.formats import conllu, model_file, registry, streams
from lrtag.formats.registry import Writing
from lrtag.formats.streams import Chunk, suffix_of
from lrtag.formats.writing import CorpusOutput
from lrtag.model.pipeline import Pipeline
from lrtag.tagging.steps import steps_for
from lrtag.tagging.streaming import Tagging
from lrtag.workbench.annotation.layout import Layout
from lrtag.workbench.annotation.passages import Spot, decided, spots_of, token_letters
from lrtag.workbench.annotation.session import Session
from lrtag.workbench.annotation.text import Text

_BATCH = 500  # sentences


@dataclass(frozen=True)
class Export:
    suffix: str
    title: str


@dataclass(frozen=True)
class Written:
    path: str
    remarks: list[str]


class Finisher:
    """Writes beside the gold, and never over a file that it has not written itself."""

    def __init__(self, session: Session, choices: Mapping[str, str]) -> None:
        self._session, self._choices, self._lock = session, choices, threading.Lock()
        self._written: dict[Path, int] = {}  # with the time of writing
        self._model: tuple[int, Pipeline | None] = -1, None  # with the gold's revision
        source = session.text.source
        self._format, self._suffix = registry.format_of(source), suffix_of(source.path)

    def formats(self) -> list[Export]:
        """The text's own comes first, if it can hold labels."""
        offers = {".conllu": "CoNLL-U", ".csv": "a table for a spreadsheet"}
        own = self._format
        if own.write_back or (own.marks_guesses and registry.with_suffix(self._suffix)):
            offers = {self._suffix or ".txt": own.title} | offers
        return [Export(*offer) for offer in offers.items()]

    def save_model(self) -> Written:
        with self._lock:
            session, model = self._session, self._current_model()
            stored = model.stored().made_from(
                [session.text.source], seed=session.learner.setting.run.seed
            )
            path = self._free(session.gold.path.stem, ".lrtag")
            with streams.output(path) as stream:
                stream.write(model_file.dumps(stored))
            lacking = ", ".join(
                field.name for field in session.learner.setting.fields if field not in model.fields
            )
            remark = f"No word has a label in {lacking} yet, so the model leaves that out."
            return self._done(path, [remark] * bool(lacking))

    def export(self, suffix: str) -> Written:
        """The whole text. The gold's labels come first, then the text's own, then guesses."""
        if suffix not in [offer.suffix for offer in self.formats()]:
            raise UsageError(f"The text cannot be exported as {suffix}.")
        with self._lock:
            session, text = self._session, self._session.text
            tagging = Tagging(steps_for([self._current_model()], fill=True), unchecked=True)
            with session.current():
                layout = session.gold.layout
            fields = list(dict.fromkeys([*tagging.fields, *session.fields]))
            label = _Labeller(text, layout, session.fields, tagging)
            name = (
                Path(text.source.name).name.partition(".")[0] if text.source.path != "-" else "text"
            )
            path = self._free(f"{name}.tagged", suffix)
            is_own = self._format.write_back and suffix == (self._suffix or ".txt")
            if not is_own:
                CorpusOutput(path, None, Writing(fields)).write(map(label, _batches(layout)))
                return self._done(path, [])
            renewing = {"replace": "guesses"} if "replace" in self._format.write_choices else {}
            choices = {**renewing, **self._choices}
            writing = Writing(fields, guesses=True, choices=choices, tagsets=tagging.tagsets)
            output = CorpusOutput(path, self._format.name, writing)
            output.write_labelled(text.source, label, text.reader)
            return self._done(path, label.remarks(keeps_labels=choices.get("replace") != "all"))

    def _current_model(self) -> Pipeline:
        with self._session.current():
            revision = self._session.gold.revision
        if self._model[0] != revision:
            self._model = revision, self._session.learner.finished_model()
        if self._model[1] is None:
            raise UsageError("There is no model yet. Annotate some words first.")
        return self._model[1]

    def _free(self, stem: str, suffix: str) -> Path:
        names = (f"{stem}{f'-{n}' * (n > 1)}{suffix}" for n in count(1))
        for path in map(self._session.gold.path.with_name, names):
            if not os.path.lexists(path) or path.lstat().st_mtime_ns == self._written.get(path):
                break
        return path

    def _done(self, path: Path, remarks: list[str]) -> Written:
        self._written[path] = path.lstat().st_mtime_ns
        return Written(str(path), remarks)


def _batches(layout: Layout) -> Iterator[Sentences]:
    """The text's sentences, cut as the gold cuts them."""
    place, pieces = 0, []
    while passage := layout.text.has(place) and layout.as_it_stands(place):
        if passage.sentence.from_text:
            passage = passage.without_labels(layout.fields)
        if passage.start in layout.passages:
            passage = passage.with_comment("offset", None).with_comment("fields", None)
        pieces.append(passage.rendered)
        place = passage.end
        if len(pieces) == _BATCH or not layout.text.has(place):
            yield conllu.parse(Chunk(b"".join(pieces).decode(), 1), layout.text.source.name)
            pieces = []


class _Labeller:
    """Labels the consecutive batches of the text."""

    def __init__(self, text: Text, layout: Layout, fields: list[Field], tagging: Tagging) -> None:
        self._text, self._tagging, self._place, self._overruled = text, tagging, 0, 0
        self._known: dict[Field, dict[Spot, str]] = {field: {} for field in fields}
        self._missed: set[Spot] = set()  # decided words that have not come by
        for passage in (own for own in layout.passages.values() if text.has(own.start)):
            for field, known in self._known.items():
                own = text.own_labels(passage, field, guesses=False)
                pairs = zip(passage.spots, passage.labels[field], strict=True)
                ours = {spot: label for spot, label in pairs if label}
                known |= own | ours
                self._missed.update(ours)
                self._overruled += sum(own.get(spot, new) != new for spot, new in ours.items())

    def __call__(self, sentences: Sentences) -> Sentences:
        letters = "".join(token_letters(sentences))
        if not self._text.letters.startswith(letters, self._place):
            message = "it has changed since this session began. Start `lrtag annotate` again."
            raise DataError(message, sentences.file)
        spots = list(spots_of(sentences, self._place))
        self._place += len(letters)
        self._missed.difference_update(spots)
        # Once for the heads to heed, and again because an empty label can pass for a gap.
        return self._overlaid(self._tagging.apply(self._overlaid(sentences, spots)), spots)

    def _overlaid(self, sentences: Sentences, spots: list[Spot]) -> Sentences:
        for field, known in self._known.items():
            labels: dict[int, str | None] = {n: known[s] for n, s in enumerate(spots) if s in known}
            sentences = decided(sentences, field, labels)
        return sentences

    def remarks(self, keeps_labels: bool) -> list[str]:
        """What a document that keeps its own words and labels could not take."""
        counts = {
            "Words that you split or joined stay as the document has them": len(self._missed),
            "Where your label differs from one that a person entered in the document, that one "
            "stays, unless you start with --write replace=all": self._overruled * keeps_labels,
        }
        return [f"{remark} ({number:,} in all)." for remark, number in counts.items() if number]

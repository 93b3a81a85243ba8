"""The one way to write a corpus: in the format that the output's name or `--to` asks for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from lrtag.data.fields import Field
from lrtag.data.sentences import COLUMN_NAMES, MISC, Sentences
from lrtag.errors import DataError, UsageError, quoted
from lrtag.formats import conllu, documents, registry, streams, text
from lrtag.formats.completing import Completer, with_lasting_ids
from lrtag.formats.naming import require_suffix
from lrtag.formats.opening import is_same_file, refuse_overwriting, refuse_terminal
from lrtag.formats.registry import Format, Labeller, Reading, Writing
from lrtag.formats.streams import Chunk, Source, StrPath, suffix_of
from lrtag.formats.table import guesses


@dataclass(frozen=True)
class CorpusOutput:
    path: StrPath = "-"
    to: str | None = None  # a format's name
    writing: Writing = field(default_factory=Writing)

    def about(self, **changes: object) -> "CorpusOutput":
        """With other attributes of its Writing, such as `fields` or `guesses`."""
        return replace(self, writing=replace(self.writing, **changes))  # type: ignore[arg-type]

    def format(self, original: Source | None = None) -> Format:
        """An output with the suffix of the `original` takes its format, if that writes back."""
        suffix = suffix_of(self.path)
        candidates = registry.with_suffix(suffix)
        own = registry.format_of(original) if original else None
        if self.to:
            chosen = registry.named(self.to, "--to")
            chosen = candidates[0] if self.to == "table" and suffix == ".tsv" else chosen
        elif (
            original
            and own
            and own.write_back
            and (own in candidates or suffix == suffix_of(original.path) != "")
        ):
            return self._checked(own)
        else:
            chosen = (
                next((f for f in candidates if f.write), None) or (candidates or [_conllu()])[0]
            )
        if chosen not in candidates and not (self.to == "table" and suffix == ".csv"):
            suitable = chosen.suffixes or [".csv" if self.to == "table" else ".txt"]
            require_suffix(self.path, chosen.title, suitable)
        if not (chosen.write or (chosen is own and chosen.write_back)):
            limit = " from this input; it can only add labels to such a file, with `lrtag tag`"
            raise UsageError(
                f"lrtag cannot write {chosen.title}{limit * bool(chosen.write_back)}. "
                "Choose an output such as .conllu, .xlsx or .csv."
            )
        return self._checked(chosen)

    def _checked(self, format: Format) -> Format:
        if unknown := set(self.writing.choices) - set(format.write_choices):
            offered = ", ".join(format.write_choices) or "none"
            raise UsageError(f"--write {min(unknown)}: for {format.title} the keys are: {offered}.")
        if format.is_binary:
            refuse_terminal(self.path)
        return format

    def write(self, batches: Iterable[Sentences]) -> None:
        """Write a new document."""
        write = self.format().write
        assert write
        batches = map(with_lasting_ids, batches) if self._is_for_a_treebank() else batches
        self._send(write(map(Completer(self.writing.heads), batches), self.writing))

    def write_conllu(self, pieces: Iterable[str] | Iterable[bytes]) -> None:
        """The same, for whole sentences that workers have rendered as CoNLL-U already."""
        if self._is_plain_conllu(self.format()):
            self._send(piece.encode() if isinstance(piece, str) else piece for piece in pieces)
            return
        texts = (piece if isinstance(piece, str) else piece.decode() for piece in pieces)
        self.write(conllu.parse(Chunk(piece, 1), "the result") for piece in texts if piece)

    def write_labelled(
        self, source: Source, label: Labeller, reader: text.Reader, threads: int = 1
    ) -> None:
        """Write the source with what `label` adds: as the same document, if the output asks.

        This alone may replace its input, in the same format and if nothing is lost.
        """
        format, reading = self.format(source), Reading(self.writing.fields[0], reader)
        writes_back = format.write_back if format is registry.format_of(source) else None
        if is_same_file(source.path, self.path) and not (writes_back and self.path != "-"):
            if self.path == "-" or not (format is _conllu() is registry.format_of(source)):
                refuse_overwriting([self.path], [source])
            label = partial(_losing_nothing, label)
        if self.writing.guesses and format.marks_guesses:
            label = partial(_marking, label, self.writing.fields)
        if writes_back:
            self._send(writes_back(source, reading, label, self.writing))
            return
        work = partial(_rendered, label, self._is_for_a_treebank())
        self.write_conllu(documents.mapped(work, source, threads, reader, reading.field))

    def _is_for_a_treebank(self) -> bool:
        """Whether the sentences will be corrected, and then joined with those of other files."""
        return self.writing.heads or self.writing.is_round or self.format().marks_guesses

    def _is_plain_conllu(self, format: Format) -> bool:
        return format is _conllu() and not self.writing.heads

    def _send(self, pieces: Iterator[bytes]) -> None:
        with streams.output(self.path) as stream:
            stream.writelines(pieces)


def _conllu() -> Format:
    return registry.formats()["conllu"]


def _rendered(label: Labeller, renames: bool, _: int, sentences: Sentences) -> bytes:
    return conllu.render(label(with_lasting_ids(sentences) if renames else sentences)).encode()


def _marking(label: Labeller, fields: Sequence[Field], sentences: Sentences) -> Sentences:
    return guesses.marked(label(sentences), fields, sentences)


def _losing_nothing(label: Labeller, sentences: Sentences) -> Sentences:
    labelled = label(sentences)
    for column, (before, after) in enumerate(zip(sentences.columns, labelled.columns, strict=True)):
        for word, (old, new) in enumerate(
            zip(before, after, strict=True) if before != after else ()
        ):
            if lost := _lost(old, new, column):
                raise DataError(
                    f"the output is this input, and would lose its {COLUMN_NAMES[column]} "
                    f"{quoted(lost)}. Choose another name for the output, or tag with --fill.",
                    sentences.file,
                    int(sentences.lines[word]),
                )
    return labelled


def _lost(old: str, new: str, column: int) -> str | None:
    if column != MISC:
        return None if old in ("_", new) else old
    gone = set(old.split("|")) - {"_", *new.split("|")}
    return min((item for item in gone if not item.startswith("Unknown=")), default=None)

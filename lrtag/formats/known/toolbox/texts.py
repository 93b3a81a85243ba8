"""A Toolbox text as passages: which marker is which, and where sentences start."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from lrtag.errors import DataError, quoted
from lrtag.formats.known.toolbox.alignment import Measure, measures
from lrtag.formats.known.toolbox.bundles import Markers, Row, add_guess_fields, best_row
from lrtag.formats.known.toolbox.fields import Field, read_fields
from lrtag.formats.native.filling import Filling
from lrtag.formats.native.original import Original
from lrtag.formats.native.passages import Passage
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log

# Toolbox's own markers come first and decide. The others count only where one alone is in use.
_USUAL = {
    "ref": "ref rf sent segnum",
    "text": "tx t txt text utterance w wd word tw",
    "morphs": "mb m mr mph morph morpheme mo mor",
    "gloss": "ge g gl gls gloss gn eg mg",
    "pos": "ps p pos cat rx mp",
    "translation": "ft f l fte tr te eng free fn",
}
_NOTES = {"ELANParticipant": "speaker", "sp": "speaker", "per": "speaker", "spk": "speaker"}
_TIMES = {"ELANBegin": "begin_ms", "ELANEnd": "end_ms"}
_TEXT_MARKER = "id"


class _Bundle(NamedTuple):
    """A field of words and those up to the next; or what stands before the first."""

    fields: list[Field]
    rows: list[Row]


class ToolboxText:
    def __init__(self, source: Source) -> None:
        self.source, self.original = source, Original(source)
        fields = read_fields(self.original)
        self.counts = Counter(
            f.marker for f in fields if f.marker and (f.row_count or f.marker == "ref")
        )
        self._has_warned = False

    def facts(self) -> dict[str, Any]:
        return {"marker": {f"\\{marker}": count for marker, count in self.counts.items()}}

    @cached_property
    def markers(self) -> Markers:
        return Markers(*map(self._marker, Markers._fields))

    def _marker(self, role: str) -> str:
        source, listed = self.source, ", ".join(f"\\{marker}" for marker in self.counts)
        if chosen := (source.choice(role) or "").lstrip("\\"):
            if chosen not in self.counts and (chosen != "none" or role == "text"):
                raise DataError(
                    f"no field has the marker {quoted(chosen)}. There are: {listed}.", source.name
                )
            return chosen
        taken = {(source.choice(other) or "").lstrip("\\") for other in _USUAL}
        usual = _USUAL[role].split()
        found = [marker for marker in usual if marker in self.counts and marker not in taken]
        if len(found) > 1 and found[0] != usual[0] and role != "translation":
            options = " or ".join(source.option(role, marker) for marker in found)
            raise DataError(
                f"several markers could be the {role} line. Choose with {options}.", source.name
            )
        if role == "text" and not found:
            raise DataError(
                f"no marker is a usual one for the words. There are: {listed}. Choose with "
                f"{source.option(role, 'MARKER')}, and likewise morphs=, gloss=, pos= and ref=.",
                source.name,
            )
        return found[0] if found else ""

    def _records(self) -> Iterator[list[_Bundle]]:
        """The fields of each sentence. Without references, each line of words is one."""
        record, markers = [_Bundle([], [])], self.markers
        starts = {markers.ref or markers.text, _TEXT_MARKER}
        for field in read_fields(self.original):
            if field.marker in starts:
                yield record
                record = [_Bundle([], [])]
            if field.marker == markers.text:
                record.append(_Bundle([], []))
            record[-1].fields.append(field)
        yield record

    def passages(self) -> Iterator[Passage]:
        ways, misfits, text, pending = (
            measures(self.original.encoding),
            list[int](),
            "",
            dict[str, str](),
        )
        for record in self._records():
            passage = self._passage(record, ways)
            misfits += [b.fields[0].line for b in record for row in b.rows if row.misfits]
            first = record[0].fields[:1]
            if first and first[0].marker == _TEXT_MARKER and first[0].value != text:
                text = pending["newdoc id"] = first[0].value
            if passage.words:
                passage.notes, pending = pending | passage.notes, {}
            yield passage
        if misfits and not self._has_warned:
            self._has_warned = True
            log.warning(
                "%s: the columns are out of line at line %s%s. Words that are affected count as "
                "not annotated until you realign them.",
                self.source.name,
                ", ".join(map(str, misfits[:10])),
                f" and at {len(misfits) - 10:,} more" * (len(misfits) > 10),
            )

    def _passage(self, record: list[_Bundle], ways: list[Measure]) -> Passage:
        passage = Passage(0, place=record)
        for fields, rows in record[1:]:
            # A field that wraps in another way than the words cannot be matched line by line.
            matching = [
                f for f in fields if f.row_count in (0, fields[0].row_count) or "-guess" in f.marker
            ]
            for number in range(fields[0].row_count):
                rows.append(best_row(matching, number, self.markers, ways))
                rows[-1].misfits += any(
                    f not in matching and f.marker in self.markers[2:5] for f in fields
                )
                passage.words += rows[-1].with_punctuation()
        names = {self.markers.ref: "sent_id", self.markers.translation: "translation", **_NOTES}
        for field in (field for bundle in record for field in bundle.fields if field.marker):
            if key := names.get(field.marker):
                passage.notes[key] = f"{passage.notes.get(key, '')} {field.value}"
            elif field.marker in _TIMES:
                passage.notes[_TIMES[field.marker]] = _milliseconds(field.value)
        return passage

    def with_labels(self, filling: Filling) -> Iterator[bytes]:
        yield self.original.mark
        for batch in filling.labelled(self.passages()):
            bundles = [bundle for passage in batch for bundle in passage.place]
            for fields, rows in bundles:
                add_guess_fields(fields, rows, self.markers, self.original.line_end)
            yield self.original.encode("".join(str(f) for fields, _ in bundles for f in fields))


def _milliseconds(time: str) -> str:
    """ELAN writes seconds, or hours:minutes:seconds."""
    try:
        seconds = sum(float(part) * 60**n for n, part in enumerate(time.split(":")[:-4:-1]))
    except ValueError:
        return ""
    return f"{seconds * 1000:.0f}"

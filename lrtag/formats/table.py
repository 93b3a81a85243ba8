"""A table with a word per row, for annotating in a spreadsheet; also two-column corpora."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lrtag.errors import DataError, quoted
from lrtag.fields import NOTHING, POS, Field, misc_value, tidy_label, with_misc_value
from lrtag.formats import conllu, delimited
from lrtag.formats.streams import Source
from lrtag.sentences import COLUMN_NAMES, FORM, ID, MISC, UPOS, XPOS, Sentences
from lrtag.tagsets import UD_TAGS

FORM_NAMES = ("form", "word", "token", "words", "tokens", "wordform")
_SENTENCE_NAMES = ("sentence", "sent", "sentid", "sentenceid", "sentenceno")
LABEL_NAMES = ("tag", "tags", "label", "pos", "postag", "partofspeech")
_COLUMNS = {name.lower(): number for number, name in enumerate(COLUMN_NAMES)}
_KNOWN = {*_SENTENCE_NAMES, *LABEL_NAMES, *_COLUMNS, "supersense"} - {"form"}
_TITLE_ROWS = 10
SELECTION_KEYS = ("Annotate", "Guess")

# What a spreadsheet would take for a formula, number, date, error or truth value.
_BOOLEANS = "true|false|vrai|faux|wahr|falsch|verdadero|verdadeiro|falso|vero|waar|onwaar"
_RISKY = re.compile(rf"'*(?:[=+@#-].*|.*\d.*|{_BOOLEANS})", re.IGNORECASE | re.DOTALL)


def _guarded(cell: str) -> str:
    return "'" + cell if _RISKY.fullmatch(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RISKY.fullmatch(cell[1:]) else cell


def column_name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _is_header(cells: list[str]) -> bool:
    names = set(map(column_name, cells))
    return not names.isdisjoint(FORM_NAMES) and not names.isdisjoint(_KNOWN)


def has_header(text: str) -> bool:
    separator, rows = delimited.sample(text[:20_000])
    # In CoNLL-U a word's row starts with a number, and a comment with a hash.
    rows = [row for row in rows[:_TITLE_ROWS] if row and not row[0][:1].isdigit()]
    return any(_is_header(row) and (separator != " " or len(row) == 2) for row in rows)


def looks_like_tags(tags: Sequence[str]) -> bool:
    universal = sum(tag.upper() in UD_TAGS for tag in tags)
    return universal > len(tags) / 2 or (len(tags) >= 20 and len(set(tags)) <= 0.4 * len(tags) + 4)


def looks_like_columns(text: str) -> bool:
    """Whether the lines are a word and its tag, and not sentences of two words."""
    separator, rows = delimited.sample(text)
    tags = [row[1] for row in rows if len(row) == 2]
    if separator == " " and not all(tag == tag.upper() or tag.upper() in UD_TAGS for tag in tags):
        return False
    narrow = sum(len(row) <= 2 for row in rows[1:]) >= 0.95 * (len(rows) - 1)
    return narrow and len(tags) >= len(rows) / 3 and looks_like_tags(tags) and len(set(tags)) > 1


def labelled_cells(cells: Mapping[int, str], labels: Mapping[Field, str]) -> dict[int, str]:
    row = dict(cells)
    for field, label in labels.items():
        if field.column != MISC:
            row[field.column] = label
        elif label and label != NOTHING:
            row[MISC] = with_misc_value(row.get(MISC, ""), field.name, label.replace("|", "/"))
    row[UPOS] = tidy_label(row.get(UPOS, ""))
    return row


class _Layout(NamedTuple):
    """By position in the table, what each column holds."""

    columns: dict[int, int]
    fields: dict[int, Field]
    sentence: int | None = None
    comments: int | None = None
    width: int = 2
    guarded: bool = False  # whether lrtag wrote it


def _layout(header: list[str], field: Field, file: str, line: int) -> _Layout:
    names = list(map(column_name, header))
    form = min((n for n, name in enumerate(names) if name in FORM_NAMES), key=lambda n: names[n])
    layout = _Layout({form: FORM}, {}, width=len(header), guarded="comments" in names)
    for place, name in enumerate(names):
        if name and name in names[:place]:
            raise DataError(f"two columns are named {quoted(header[place])}. Keep one.", file, line)
        if place == form or not name:
            continue
        if name in _SENTENCE_NAMES:
            layout = layout._replace(sentence=place)
        elif name == "comments":
            layout = layout._replace(comments=place)
        elif name in _COLUMNS:
            layout.columns[place] = _COLUMNS[name]
        else:
            meant = POS if "pos" in name and field.column not in (UPOS, XPOS) else field
            is_label = name in LABEL_NAMES and meant.name.lower() not in names
            is_label &= meant not in layout.fields.values()
            key = re.sub(r"[\s|=,]+", "_", header[place])
            layout.fields[place] = meant if is_label else Field(key)
    return layout


def read(source: Source, field: Field) -> Iterator[Sentences]:
    """Sentences are told by their column, by IDs, by empty rows or else by their final marks."""
    start = source.peek()
    rows = delimited.rows(source)
    layout = _Layout({0: FORM}, {1: field})
    if has_header(start):
        line, header = next((line, cells) for line, cells in rows if _is_header(cells))
        layout = _layout(header, field, source.name, line)
    numbered = layout.sentence is not None or ID in layout.columns.values()
    by_marks = not numbered and not re.search(
        r"[^\s;,].*\n[\t;, ]*\n\s*[^\s;,]", start[_after_header(start) :]
    )

    draft, sentence, is_first = conllu.Draft(source.name), "", True
    for line, cells in rows:
        if not cells:
            yield from draft.batches(conllu.BATCH_LINES) if not numbered else ()
            continue
        cells = [*map(_unguarded if layout.guarded else str, cells), *[""] * layout.width]
        row = {column: cells[place] for place, column in layout.columns.items() if cells[place]}
        is_title, is_first = is_first and " " in cells[0] and not any(cells[1:]), False
        if is_title or (cells[0].startswith("# ") and not any(cells[1:])):
            continue
        if FORM not in row or any(cells[layout.width :]):
            fault = "has no word" if FORM not in row else f"has more than {layout.width} columns"
            raise DataError(f"this row {fault}. Correct it or remove it.", source.name, line)
        name = cells[layout.sentence] if layout.sentence is not None else ""
        restarts = re.fullmatch(r"1|1-\d+|0\.1", row.get(ID, "")) and draft.words
        if restarts or name not in ("", sentence):
            yield from draft.batches(conllu.BATCH_LINES)
        sentence = name or sentence
        if layout.comments is not None and cells[layout.comments]:
            _add_comments(draft, line, cells[layout.comments], row)
        if row.get(ID, "").isdigit() and layout.sentence is not None and not layout.guarded:
            del row[ID]  # it may run on through the file
        labels = {label_field: cells[place] for place, label_field in layout.fields.items()}
        draft.add_word(line, labelled_cells(row, labels))
        if by_marks and row[FORM] in (".", "!", "?", "।", "።", "؟", "。"):
            yield from draft.batches(conllu.BATCH_LINES)
    yield from draft.batches()


def _after_header(text: str) -> int:
    """A place past any title, header and the empty rows around them."""
    found = re.match(r"(?:[\s;,]*.*\n){2}", text)
    return found.end() if found and has_header(text) else 0


def _add_comments(draft: conllu.Draft, line: int, cell: str, row: dict[int, str]) -> None:
    """A sentence's comments stand on its first row; a note on another row goes into MISC."""
    if draft.lines[-1:] not in ([], [""]):
        row[MISC] = with_misc_value(row.get(MISC, ""), "Comment", cell.replace("|", "/"))
        return
    for text in re.split(r"\n| ¶(?=#)", cell):
        draft.add(line, (text if text.startswith("#") else f"# {text}").replace("\r", ""))


def render(batches: Iterable[Sentences], field: Field, separator: str) -> Iterator[str]:
    """The form and the field come first. The BOM is how Excel recognises UTF-8."""
    keys = [*SELECTION_KEYS, *[field.name] * (field.column == MISC)]
    first = [FORM, *[field.column] * (field.column != MISC)]
    rest = [column for column in range(1, 10) if column not in first]
    names = [COLUMN_NAMES[column].lower() for column in (*first, *rest)]
    header = ["sentence", "id", names[0], *keys, *names[1:], "comments"]
    number = 0
    for sentences in batches:
        rows = [] if number else [header]
        for block in conllu.render(sentences).split("\n\n")[:-1]:
            number, lines = number + 1, block.split("\n")
            comments = " ¶".join(line for line in lines if line.startswith("#"))
            for cells in (line.split("\t") for line in lines if not line.startswith("#")):
                values = [misc_value(cells[MISC], key) or "" for key in keys]
                for key, value in zip(keys, values, strict=True):
                    cells[MISC] = with_misc_value(cells[MISC], key, None) if value else cells[MISC]
                others = ("" if cells[c] == "_" else cells[c] for c in (*first[1:], *rest))
                texts = [_guarded(cell) for cell in (cells[FORM], *values, *others, comments)]
                identifier = cells[ID] if cells[ID].isdigit() else _guarded(cells[ID])
                rows.append([str(number), identifier, *texts])
                comments = ""
        written = io.StringIO()
        csv.writer(written, delimiter=separator, lineterminator="\n").writerows(rows)
        yield "\ufeff" * (rows[0] is header) + written.getvalue()

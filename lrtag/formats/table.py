"""A table with a word per row, for annotating in a spreadsheet; also two-column corpora."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from lrtag.data.arrays import Memo, remembered
from lrtag.data.fields import NOTHING, POS, Field, misc_value, tidy_label, with_misc_value
from lrtag.data.sentences import COLUMN_NAMES, FORM, ID, MISC, UPOS, XPOS, Sentences
from lrtag.data.tagsets import UD_TAGS
from lrtag.errors import DataError, quoted
from lrtag.formats import conllu, delimited
from lrtag.formats.delimited import Row
from lrtag.formats.streams import Chunk, Source

FORM_NAMES = ("form", "word", "token", "words", "tokens", "wordform")
_SENTENCE_NAMES = ("sentence", "sent", "sentid", "sentenceid", "sentenceno")
LABEL_NAMES = ("tag", "tags", "label", "pos", "postag", "partofspeech")
_COLUMNS = {name.lower(): number for number, name in enumerate(COLUMN_NAMES)}
_KNOWN = {*_SENTENCE_NAMES, *LABEL_NAMES, *_COLUMNS, "supersense"} - {"form"}
_TITLE_ROWS = 10
_ROWS_AT_ONCE = 10_000
_FINAL_MARKS = frozenset(".!?।።؟。")
_NEXT_COMMENT = re.compile(r"\n| ¶(?=#)")
SELECTION_KEYS = ("Annotate", "Guess")

# What a spreadsheet would take for a formula, number, date, error or truth value.
_BOOLEANS = "true|false|vrai|faux|wahr|falsch|verdadero|verdadeiro|falso|vero|waar|onwaar"
_RISKY = re.compile(rf"'*(?:[=+@#-].*|.*\d.*|{_BOOLEANS})", re.IGNORECASE | re.DOTALL)


@remembered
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


def word_cells(
    columns: Mapping[int, Sequence[str]], labels: Mapping[Field, Sequence[str]]
) -> list[str]:
    """Per word, the cells after its ID, for a Draft."""
    nothing = [""] * len(columns[FORM])
    table = [columns.get(column, nothing) for column in range(10)]
    for field, values in labels.items():
        if field.column != MISC:
            table[field.column] = values
        elif any(values):
            table[MISC] = list(map(cache(partial(_with_label, field.name)), table[MISC], values))
    table[UPOS] = _each(tidy_label, table[UPOS])
    return list(
        map("\t".join, zip(*(_each(conllu.cell, cells) for cells in table[FORM:]), strict=True))
    )


def _with_label(key: str, misc: str, label: str) -> str:
    return misc if label in ("", NOTHING) else with_misc_value(misc, key, label.replace("|", "/"))


def _each(change: Callable[[str], str], cells: Sequence[str]) -> list[str]:
    """A column has few distinct cells, and often just one."""
    if not any(cells):
        return [change("")] * len(cells)
    return list(map(Memo(change).__getitem__, cells))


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


def read(rows: Iterator[Row], source: Source, field: Field) -> Iterator[Sentences]:
    """Sentences are told by their column, by IDs, by empty rows or else by their final marks."""
    start = list(islice(rows, 1000))
    rows = chain(start, rows)
    layout = _Layout({0: FORM}, {1: field})
    if any(_is_header(cells) for _, cells in start[:_TITLE_ROWS]):
        line, header = next((line, cells) for line, cells in rows if _is_header(cells))
        layout = _layout(header, field, source.name, line)
    numbered = layout.sentence is not None or ID in layout.columns.values()
    shape = "".join("x" if cells else " " for _, cells in start).strip()
    by_marks = not numbered and " " not in shape[3:]

    draft, sentence, is_first = conllu.Draft(source.name), "", True
    for (line, cells), name, identifier, form, text, comments in _entries(rows, layout):
        if not cells:
            yield from draft.batches(conllu.BATCH_LINES) if not numbered else ()
            continue
        may_be_title, is_first = is_first, False
        if len(cells) == 1 and (cells[0].startswith("# ") or (may_be_title and " " in cells[0])):
            continue
        if not form or len(cells) > layout.width:
            fault = f"has more than {layout.width} columns" if form else "has no word"
            raise DataError(f"this row {fault}. Correct it or remove it.", source.name, line)
        restarts = draft.words and (identifier in ("1", "0.1") or identifier.startswith("1-"))
        if restarts or (name != sentence and name):
            yield from draft.batches(conllu.BATCH_LINES)
            sentence = name or sentence
        if comments:
            text = _add_comments(draft, line, comments, text)
        if not layout.guarded and layout.sentence is not None and identifier.isdigit():
            identifier = ""  # it may run on through the file
        draft.add_word(line, text, identifier)
        if by_marks and form in _FINAL_MARKS:
            yield from draft.batches(conllu.BATCH_LINES)
    yield from draft.batches()


def _entries(rows: Iterator[Row], layout: _Layout) -> Iterator[tuple[Row, str, str, str, str, str]]:
    """Each row with its sentence's name, its ID, its form, its word_cells and its comments."""
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        table: dict[int | None, Sequence[str]] = defaultdict(lambda: [""] * len(batch))
        transposed = zip_longest(*(cells for _, cells in batch), fillvalue="")
        for place, cells in enumerate(islice(transposed, layout.width)):
            table[place] = _each(_unguarded, cells) if layout.guarded else cells
        columns = {column: table[place] for place, column in layout.columns.items()}
        texts = word_cells(columns, {field: table[place] for place, field in layout.fields.items()})
        identifiers = _each(lambda text: text and conllu.cell(text), columns.get(ID, table[None]))
        names, comments = table[layout.sentence], table[layout.comments]
        yield from zip(batch, names, identifiers, columns[FORM], texts, comments, strict=True)


def _add_comments(draft: conllu.Draft, line: int, comments: str, cells: str) -> str:
    """A sentence's comments stand on its first row; a note on another row goes into its MISC."""
    if draft.lines[-1:] not in ([], [""]):
        others, _, misc = cells.rpartition("\t")
        return f"{others}\t{conllu.cell(_with_label('Comment', misc, comments))}"
    for text in _NEXT_COMMENT.split(comments):
        draft.add(line, (text if text.startswith("#") else f"# {text}").replace("\r", ""))
    return cells


def render(batches: Iterable[Sentences], fields: Sequence[Field], separator: str) -> Iterator[str]:
    """The BOM is how Excel recognises UTF-8."""
    yield "\ufeff"
    for rows in sheet(batches, fields, _guarded):
        written = io.StringIO()
        csv.writer(written, delimiter=separator, lineterminator="\n").writerows(rows)
        yield written.getvalue()


def sheet(
    batches: Iterable[Sentences], fields: Sequence[Field], guard: Callable[[str], str] = str
) -> Iterator[Iterable[Sequence[str]]]:
    """The rows of a table that `read` takes back, in batches, of which the header is the first."""
    field = fields[0]
    keys = [*SELECTION_KEYS, *[field.name] * (field.column == MISC)]
    first = [FORM, *[field.column] * (field.column != MISC)]
    order = [*first, *(column for column in range(FORM, 10) if column not in first)]
    names = [COLUMN_NAMES[column].lower() for column in order]
    header = ["sentence", "id", names[0], *keys, *names[1:], "comments"]
    yield [header]
    done = 0
    for sentences in batches:
        parsed = conllu.Parse(Chunk(conllu.render(sentences), 1), sentences.file)  # with ranges
        columns, values = parsed.columns, []
        for key in keys:
            values.append(_each(guard, _each(partial(_shown, key), columns[MISC])))
            columns[MISC] = _each(partial(_without, key), columns[MISC])
        comments = [""] * len(parsed.rows)
        for row, text in zip(parsed.row_offsets.tolist(), sentences.comments, strict=False):
            comments[row] = text and guard(text[:-1].replace("\n", " ¶"))
        table = [
            list(map(str, (parsed.sentence_of + (done + 1)).tolist())),
            _each(lambda cell: cell if cell.isdigit() else guard(cell), columns[ID]),
            _each(guard, columns[FORM]),
            *values,
            *(_each(lambda cell: guard(cell) * (cell != "_"), columns[c]) for c in order[1:]),
            comments,
        ]
        yield zip(*table, strict=True)
        done += len(sentences)


def _shown(key: str, misc: str) -> str:
    return misc_value(misc, key) or ""


def _without(key: str, misc: str) -> str:
    return with_misc_value(misc, key, None) if misc_value(misc, key) else misc

"""Setting cells in an .xlsx file while every other byte of its parts stays.

A library that loads and saves the whole workbook would lose charts, drawings and the values of
formulas.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Collection, Iterator, Mapping

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from lrtag.formats.native.markup import Node, Xml, XmlEditor, element, escaped
from lrtag.formats.streams import Source

# From a row's number and its columns that hold formulas, the new texts by column.
Changes = Callable[[int, Collection[int]], Mapping[int, str]]

_CELL = re.compile(r"[A-Z]{1,3}[0-9]{1,7}")
_LIKE_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


class _Part(Source):
    def __init__(self, file: str, archive: zipfile.ZipFile, name: str) -> None:
        super().__init__(file)
        self._content = archive.read(name)

    def _blocks(self) -> Iterator[bytes]:
        stream = io.BytesIO(self._content)
        return iter(lambda: stream.read(1 << 19), b"")


def _links(file: str, archive: zipfile.ZipFile, part: str) -> Iterator[tuple[Node, str]]:
    """A part's relationships, each with the name of the part that it leads to."""
    folder, name = posixpath.split(part)
    links = Xml(_Part(file, archive, posixpath.join(folder, "_rels", f"{name}.rels"))).whole()
    for link in links.all("Relationship"):
        yield link, posixpath.normpath(posixpath.join("/", folder, link.get("Target"))).lstrip("/")


def _sheet_parts(file: str, archive: zipfile.ZipFile) -> dict[str, str]:
    """By the name of each sheet's part, the sheet's own name."""
    is_book = {
        part: link.get("Type").endswith("/officeDocument")
        for link, part in _links(file, archive, "")
    }
    book = max(is_book, key=is_book.__getitem__)
    parts = {link.get("Id"): part for link, part in _links(file, archive, book)}
    return {
        parts[value]: sheet.get("name")
        for sheet in Xml(_Part(file, archive, book)).whole().all("sheets", "sheet")
        for attribute, value in sheet.attributes.items()
        if attribute.endswith(":id")
    }


def with_cells(data: bytes, file: str, changes: Mapping[str, tuple[Changes, int]]) -> bytes:
    """`changes` has, by sheet, what to set and the number of columns afterwards."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(result, "w") as new:
        sheets = _sheet_parts(file, old)
        for entry in old.infolist():
            if change := changes.get(sheets.get(entry.filename, "")):
                new.writestr(entry, b"".join(_edited(_Part(file, old, entry.filename), *change)))
            else:
                new.writestr(entry, old.read(entry))
    return result.getvalue()


def _edited(part: Source, changes: Changes, width: int) -> Iterator[bytes]:
    xml, number = XmlEditor(part), 0
    for node in xml.units(lambda node: node.tag in ("row", "dimension")):
        if node.tag == "row":
            number = int(node.get("r")) if node.get("r").isdecimal() else number + 1
            _edit_row(xml, node, number, changes)
            yield xml.written(node)
        elif corners := _CELL.findall(node.get("ref")):
            row, column = xl_cell_to_rowcol(corners[-1])
            last = xl_rowcol_to_cell(row, max(column, width - 1))
            xml.set_attributes(node, {"ref": f"{corners[0]}:{last}"})
    yield xml.written()


def _edit_row(xml: XmlEditor, row: Node, number: int, changes: Changes) -> None:
    cells, column = dict[int, Node](), -1
    for cell in row.all("c"):
        column = (
            xl_cell_to_rowcol(cell.get("r"))[1] if _CELL.fullmatch(cell.get("r")) else column + 1
        )
        cells[column] = cell
    texts = changes(number, [column for column, cell in cells.items() if cell.all("f")])
    if not (texts and cells):
        return
    xml.set_attributes(row, {"spans": None})  # an optional hint, which would be wrong now
    for column, text in sorted(texts.items()):
        old, prefix = cells.get(column), row.prefix
        attributes = {"r": xl_rowcol_to_cell(number - 1, column), "t": "inlineStr"}
        attributes |= {"s": old.get("s")} if old and old.get("s") else {}
        content = element(f"{prefix}t", {}, escaped(_LIKE_ESCAPE.sub("_x005F_", text)))
        markup = element(f"{prefix}c", attributes, element(f"{prefix}is", {}, content))
        if old:
            xml.replace(old.start, xml.end(old), markup)
            continue
        following = [cell.start for place, cell in cells.items() if place > column]
        at = following[0] if following else xml.end(cells[max(cells)])
        xml.replace(at, at, markup)

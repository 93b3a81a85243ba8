"""Tables of two columns that replace one word or tag by another."""

from lrtag.errors import DataError, quoted
from lrtag.formats import delimited
from lrtag.formats.streams import Source
from lrtag.formats.table.recognition import names_columns


def read(source: Source) -> dict[str, str]:
    """The second column by the first. Comments, titles and a header are passed over."""
    pairs: dict[str, str] = {}
    for line, row in delimited.rows(source):
        cells = list(filter(None, row))
        if not cells or cells[0].startswith("# ") or (cells[0] == "#" and len(cells) > 2):
            continue
        if not pairs and (len(cells) != 2 or names_columns(cells)):
            continue
        if len(cells) != 2:
            message = f"{quoted(' '.join(cells))} is not two columns. Part them by a tab."
            raise DataError(message, source.name, line)
        if pairs.setdefault(cells[0], cells[1]) != cells[1]:
            message = f"{quoted(cells[0])} is already paired with {quoted(pairs[cells[0]])}."
            raise DataError(f"{message} Keep one.", source.name, line)
    if not pairs:
        raise DataError("it holds no pairs. Write two columns, parted by a tab.", source.name)
    return pairs

"""Plain text: what a file is if it is text and has the marks of no other format."""

from lrtag.formats import spacing, text
from lrtag.formats.registry import Format, Pieces, Reading
from lrtag.formats.streams import Source


def _pieces(source: Source, reading: Reading) -> Pieces:
    return Pieces(reading.reader.pieces_of(source), reading.reader.parse)


FORMATS = [
    Format(
        "text",
        "plain text",
        choices={text.CHOICE: "running or tokenised; without it, the punctuation decides"},
        pieces=_pieces,
        write=lambda batches, _: map(str.encode, text.render(batches)),
    ),
    Format(
        "running-text",
        "running text",
        write=lambda batches, _: map(str.encode, spacing.running_text(batches)),
    ),
]

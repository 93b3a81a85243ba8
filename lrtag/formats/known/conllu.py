"""CoNLL-U, in which lrtag holds every corpus."""

from collections.abc import Iterable, Iterator
from functools import partial

from lrtag.data.sentences import Sentences
from lrtag.formats import conllu, table
from lrtag.formats.registry import Format, Pieces, Reading, Start, Writing
from lrtag.formats.streams import LONG_LINE, Source


def _is_conllu(start: Start) -> bool:
    return (
        not start.root and conllu.looks_like_conllu(start.text) and not table.has_header(start.text)
    )


def _pieces(source: Source, reading: Reading) -> Pieces:
    chunks = conllu.whole_sentences(source.chunks(LONG_LINE), source.name)
    return Pieces(chunks, partial(conllu.parse, file=source.name, wanted=reading.columns))


def _write(batches: Iterable[Sentences], writing: Writing) -> Iterator[bytes]:
    return (conllu.render(sentences).encode() for sentences in batches)


FORMAT = Format(
    "conllu", "CoNLL-U", (".conllu", ".conll"), signature=_is_conllu, pieces=_pieces, write=_write
)

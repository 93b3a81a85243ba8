"""Tokenising a file."""

from collections.abc import Iterator

from lrtag.errors import DataError
from lrtag.formats import conllu, documents, model_file, registry, text
from lrtag.formats.streams import Source
from lrtag.runtime.threads import forked_map
from lrtag.segment.tokenizer import Tokenizer


def tokenize_file(
    source: Source, model: Source | None, keep_lines: bool, as_text: bool, threads: int
) -> Iterator[str]:
    tokenizer = Tokenizer()
    if model:
        with model_file.damage_reported(model.name):
            tokenizer = Tokenizer.restore(model_file.read(model).part("tokenizer"))
    if registry.format_of(source).name == "conllu":
        message = "this is CoNLL-U already. `lrtag convert --to running-text` gives its text back."
        raise DataError(message, source.name)
    reader = tokenizer.reader("sentences" if keep_lines else "prose", always=True)
    pieces, parse = documents.reading(source, reader, layout="text")
    if as_text:
        return text.render(map(parse, pieces), keep_lines)
    return forked_map(lambda piece: conllu.render(parse(piece)), pieces, threads)

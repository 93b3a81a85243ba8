"""Tokenising a file."""

from collections.abc import Iterator

from lrtag.errors import DataError
from lrtag.formats import conllu, documents, model_file, registry, text
from lrtag.formats.streams import Source
from lrtag.runtime.threads import forked_map
from lrtag.segment.tokenizer import Tokenizer


def read_tokenizer(model: Source | None) -> Tokenizer:
    """That of a tagger's file, or without one the tokeniser that has learned nothing."""
    if model is None:
        return Tokenizer()
    with model_file.damage_reported(model.name):
        stored = model_file.read(model)
        if "tokenizer" not in stored.header:
            raise DataError("this model is not a tagger, so it cannot split text.", model.name)
        return Tokenizer.restore(stored.part("tokenizer"))


def reader_of(model: Source | None) -> text.Reader:
    """For a side of a parallel text. Without a model, the words are taken as they are spaced."""
    return read_tokenizer(model).reader() if model else text.Reader()


def tokenize_file(
    source: Source, model: Source | None, keep_lines: bool, as_text: bool, threads: int
) -> Iterator[str]:
    """The file as CoNLL-U or, `as_text`, with spaces between its words."""
    reader = read_tokenizer(model).reader("sentences" if keep_lines else "prose", always=True)
    format = registry.format_of(source)
    if format.name == "conllu":
        message = "this is CoNLL-U already. `lrtag convert --to running-text` gives its text back."
        raise DataError(message, source.name)
    # Prose may have the mere shape of a table.
    is_sure = source.choice(registry.FORMAT_CHOICE) or format.signature(registry.Start(source))
    pieces, parse = documents.reading(source, reader, layout=None if is_sure else "text")
    if as_text:
        return text.render(map(parse, pieces), keep_lines)
    return forked_map(lambda piece: conllu.render(parse(piece)), pieces, threads)

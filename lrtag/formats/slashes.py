"""Corpora with a sentence per line and words written as `word/TAG`."""

from collections.abc import Iterator

from lrtag.errors import DataError, quoted
from lrtag.fields import Field
from lrtag.formats.conllu import BATCH_LINES, Draft
from lrtag.formats.streams import Source
from lrtag.formats.table import labelled_cells, looks_like_tags
from lrtag.sentences import FORM, Sentences


def looks_slashed(text: str) -> bool:
    tokens = text[:5000].split()[:300]
    tags = [token.rpartition("/")[2] for token in tokens if "/" in token[1:-1]]
    return len(tags) > 0.8 * len(tokens) and looks_like_tags(tags)


def read(source: Source, field: Field) -> Iterator[Sentences]:
    draft = Draft(source.name)
    for number, line in source.lines():
        for token in line.split():
            form, _, tag = token.rpartition("/")
            if not form:
                message = f"{quoted(token)} is not word/TAG. Write {token[:40]}/_ if it has no tag."
                raise DataError(message, source.name, number)
            draft.add_word(number, labelled_cells({FORM: form}, {field: tag}))
        yield from draft.batches(BATCH_LINES)
    yield from draft.batches()

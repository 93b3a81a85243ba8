"""Corpora with a sentence per line and words written as `word/TAG`."""

from collections.abc import Iterator

from lrtag.data.sentences import FORM, Sentences
from lrtag.errors import DataError, quoted
from lrtag.formats.conllu import BATCH_LINES, Draft
from lrtag.formats.registry import Format, Reading, Start
from lrtag.formats.streams import Source
from lrtag.formats.table import looks_like_tags, word_cells


def _is_slashed(start: Start) -> bool:
    tokens = start.text[:5000].split()[:300]
    tags = [token.rpartition("/")[2] for token in tokens if "/" in token[1:-1]]
    return len(tags) > 0.8 * len(tokens) and looks_like_tags(tags)


def _read(source: Source, reading: Reading) -> Iterator[Sentences]:
    draft = Draft(source.name)
    for chunk in source.chunks():
        lines = list(map(str.split, chunk.text.split("\n")))
        parts = [token.rpartition("/") for tokens in lines for token in tokens]
        forms, tags = [part[0] for part in parts], [part[2] for part in parts]
        words = zip(forms, word_cells({FORM: forms}, {reading.field: tags}), strict=True)
        for number, tokens in enumerate(lines, chunk.line):
            for token, (form, cells) in zip(tokens, words, strict=False):
                if not form:
                    remedy = f"Write {token[:40]}/_ if it has no tag."
                    raise DataError(
                        f"{quoted(token)} is not word/TAG. {remedy}", source.name, number
                    )
                draft.add_word(number, cells)
            yield from draft.batches(BATCH_LINES)
    yield from draft.batches()


FORMAT = Format("slashes", "text of word/TAG tokens", shape=_is_slashed, read=_read)

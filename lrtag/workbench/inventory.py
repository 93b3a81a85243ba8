"""What a corpus or a lexicon holds."""

from collections import Counter
from typing import Any

from lrtag.data.fields import NOTHING, POS, SUPERSENSE, WORD_COLUMNS, Field
from lrtag.errors import DataError
from lrtag.formats import documents, registry
from lrtag.formats.streams import Source, rereadable
from lrtag.segment.tokenizer import Tokenizer

_FIELDS = (*WORD_COLUMNS, *map(Field, ("MSeg", "MGloss", "Gloss")), SUPERSENSE)
_SHOWN_LABELS = 40


def inventory(source: Source) -> dict[str, Any]:
    """If the file needs a choice before it can be read, its parts are still listed."""
    with rereadable(source) as again:
        format = registry.format_of(again)
        parts = format.describe(again) if format.describe else {}
        try:
            counts = _of_corpus(again) if format.read or format.pieces else _of_lexicon(again)
        except DataError as error:
            if not any(parts.values()):
                raise
            counts = {"not read": str(error)}
    return {"kind": format.name, **counts, **parts}


def _commonest(labels: Counter[str]) -> list[str]:
    return [label for label, _ in labels.most_common(_SHOWN_LABELS)]


def _of_lexicon(source: Source) -> dict[str, Any]:
    entries = registry.read_lexicon(source)
    labels = Counter(label for weights in entries.values() for label in weights)
    return {"words": len(entries), "labels": _commonest(labels)}


def _of_corpus(source: Source) -> dict[str, Any]:
    sentences = words = 0
    gold, every = ({field: Counter[str | None]() for field in _FIELDS} for _ in range(2))
    for batch in documents.stream(source, Tokenizer().reader()):
        sentences, words = sentences + len(batch), words + len(batch.forms)
        for field in _FIELDS:
            gold[field].update(field.read(batch))
            every[field].update(field.with_guesses().read(batch))
    labels = Counter({label: count for label, count in every[POS].items() if label})
    totals = [
        {f.name: counts[f].total() - counts[f][None] - counts[f][NOTHING] for f in _FIELDS}
        for counts in (gold, every)
    ]
    return {
        "sentences": sentences,
        "words": words,
        "annotated": {name: count for name, count in totals[0].items() if count},
        "guessed": {
            name: n - totals[0][name] for name, n in totals[1].items() if n > totals[0][name]
        },
        **({"labels": _commonest(labels)} if labels else {}),
    }

"""One lexicon file, as labels for words and as glosses for morphs."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from lrtag.data.datasets import Dataset
from lrtag.data.fields import GLOSS, Field, tidy_label
from lrtag.data.tagsets import UD_TAGS
from lrtag.errors import DataError
from lrtag.formats.registry import Entries, read_lexicon
from lrtag.formats.streams import Source, rereadable
from lrtag.runtime.progress import log


class Listed(NamedTuple):
    labels: Entries
    glosses: Entries


def read_listed(source: Source | None, fields: Sequence[Field], gold: Dataset | None) -> Listed:
    """A dictionary may serve the glosses, the other fields or both, but it must serve one."""
    if source is None or gold is None or GLOSS not in fields:
        return Listed(read_lexicon(source) if source else {}, {})
    tags = UD_TAGS.union(*(own.labels for f, own in gold.labels.items() if not f.is_open))
    with rereadable(source) as again:
        glosses = read_lexicon(again, GLOSS)
        if _share_among(glosses, tags) > 0.5:  # a table whose only labels are word classes
            glosses = {}
        if len(fields) == 1 and not glosses:
            message = "it has no glosses. Give a dictionary, or a table of morphs and glosses."
            raise DataError(message, source.name)
        if not glosses:
            return Listed(read_lexicon(again), {})
        try:
            labels = read_lexicon(again) if len(fields) > 1 else {}
        except DataError as error:
            log.info("The lexicon serves only for glosses: %s", error)
            labels = {}
    # A table whose only labels are glosses has been read twice.
    return Listed(labels if labels != glosses and _share_among(labels, tags) else {}, glosses)


def _share_among(entries: Entries, tags: Collection[str]) -> float:
    labels = [label for own in entries.values() for label in own]
    return sum(label in tags or tidy_label(label) in tags for label in labels) / max(len(labels), 1)

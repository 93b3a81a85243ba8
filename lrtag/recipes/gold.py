"""Gold files as one corpus."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lrtag.arrays import Ints, offsets_of
from lrtag.corpus import UNKNOWN, Annotation, Corpus, Labelled
from lrtag.errors import quoted
from lrtag.fields import Field
from lrtag.formats.documents import Document
from lrtag.progress import log

_CONFLICTS_NAMED = 10


def first_copies(corpus: Corpus) -> Ints:
    """For each sentence, the first that has the same words."""
    firsts, bounds = dict[bytes, int](), pairwise(corpus.offsets.tolist())
    keys = (corpus.ids[start:stop].tobytes() for start, stop in bounds)
    return np.array([firsts.setdefault(key, number) for number, key in enumerate(keys)], int)


def merged(documents: Sequence[Document], field: Field) -> Labelled:
    """Copies of a sentence become one, with all their labels. Of two labels the later counts."""
    whole = Labelled.join([document.labelled(field) for document in documents])
    corpus, labels, tags = whole.corpus, whole.annotation.labels, whole.annotation.tags
    originals = first_copies(corpus)
    if len(np.unique(originals)) == len(corpus):
        return whole
    given = np.flatnonzero(tags != UNKNOWN)
    places = corpus.words_of(originals)[given]
    latest = np.full(corpus.size, -1)
    np.maximum.at(latest, places, given)
    overruled = given[tags[given] != tags[latest[places]]]
    starts = offsets_of([document.corpus.size for document in documents])

    def named(word: int) -> str:
        number = int(np.searchsorted(starts, word, "right")) - 1
        line = documents[number].lines[word - starts[number]]
        return f"{labels[tags[word]]} in {documents[number].file}, line {line}"

    for word in overruled[:_CONFLICTS_NAMED]:
        form, later = corpus.types[corpus.ids[word]], latest[places[np.searchsorted(given, word)]]
        message = "copies of a sentence conflict: %s is %s, but %s. The later one counts."
        log.warning(message, quoted(form), named(word), named(later))
    if len(overruled) > _CONFLICTS_NAMED:
        log.warning("%d more labels conflict.", len(overruled) - _CONFLICTS_NAMED)
    annotation = Annotation(labels, np.append(tags, np.int32(UNKNOWN))[latest])
    return Labelled(corpus, annotation).take(np.unique(originals))

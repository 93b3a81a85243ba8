"""Gold files as one corpus."""

import difflib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lrtag.data.arrays import Ints, offsets_of
from lrtag.data.corpus import UNKNOWN, Annotation, Corpus, Labelled
from lrtag.data.fields import POS, Field
from lrtag.data.sentences import FEATS
from lrtag.data.tagsets import UD_TAGS
from lrtag.errors import quoted
from lrtag.formats.documents import Document
from lrtag.runtime.progress import log

_NAMED = 5  # of the slips, and of the conflicts


def first_copies(corpus: Corpus) -> Ints:
    """For each sentence, the first that has the same words."""
    firsts, bounds = dict[bytes, int](), pairwise(corpus.offsets.tolist())
    keys = (corpus.ids[start:stop].tobytes() for start, stop in bounds)
    return np.array([firsts.setdefault(key, number) for number, key in enumerate(keys)], int)


def misspelt(annotation: Annotation, field: Field) -> dict[str, str]:
    """Rare labels that are nearly a common one, with that one."""
    counts = np.bincount(annotation.tags[annotation.known], minlength=len(annotation.labels))
    seen = dict(zip(annotation.labels, counts.tolist(), strict=True))
    universal = field == POS and len(UD_TAGS.intersection(seen)) > len(seen) / 2
    found = {}
    for label, count in seen.items():
        if (universal and label in UD_TAGS) or (count > 3 and not universal):
            continue
        sound = UD_TAGS if universal else [other for other in seen if seen[other] >= 10 * count]
        by_case = {other.lower(): other for other in sorted(sound)}
        # In a structured tagset, neighbouring labels are real ones.
        cutoff = 0.5 if universal else 0.75 if len(seen) < 40 and field.column != FEATS else 1
        if close := difflib.get_close_matches(label.lower(), by_case, 1, cutoff):
            found[label] = by_case[close[0]]
    return found


def merged(documents: Sequence[Document], field: Field) -> Labelled:
    """Copies of a sentence become one, with all their labels. Of two labels the later counts."""
    whole = Labelled.join([document.labelled(field) for document in documents])
    corpus, labels, tags = whole.corpus, whole.annotation.labels, whole.annotation.tags
    starts = offsets_of([document.corpus.size for document in documents])

    def named(word: int) -> str:
        number = int(np.searchsorted(starts, word, "right")) - 1
        line = documents[number].lines[word - starts[number]]
        return f"{quoted(labels[tags[word]])} in {documents[number].file}, line {line}"

    for label, meant in list(misspelt(whole.annotation, field).items())[:_NAMED]:
        first = int(np.argmax(tags == labels.index(label)))
        log.warning(
            "%s is learned as a label of its own. Is it a slip for %s?", named(first), meant
        )
    originals = first_copies(corpus)
    if len(np.unique(originals)) == len(corpus):
        return whole
    given = np.flatnonzero(tags != UNKNOWN)
    places = corpus.words_of(originals)[given]
    latest = np.full(corpus.size, -1)
    np.maximum.at(latest, places, given)
    overruled = given[tags[given] != tags[latest[places]]]
    for word in overruled[:_NAMED]:
        form, later = corpus.types[corpus.ids[word]], latest[places[np.searchsorted(given, word)]]
        message = "copies of a sentence conflict: %s is %s, but %s. The later one counts."
        log.warning(message, quoted(form), named(word), named(later))
    if len(overruled) > _NAMED:
        log.warning("%d more labels conflict.", len(overruled) - _NAMED)
    annotation = Annotation(labels, np.append(tags, np.int32(UNKNOWN))[latest])
    return Labelled(corpus, annotation).take(np.unique(originals))

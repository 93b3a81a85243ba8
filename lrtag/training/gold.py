"""Gold files as one corpus."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from lrtag.data.arrays import Bools, Ints, offsets_of, run_numbers
from lrtag.data.corpus import UNKNOWN, Annotation, Corpus
from lrtag.data.datasets import Dataset
from lrtag.data.fields import (
    FEATS_FIELD,
    GLOSS,
    LEMMA_FIELD,
    MORPHS,
    NOTHING,
    POS,
    TRANSLATION,
    WORD_COLUMNS,
    Field,
    sorted_features,
)
from lrtag.errors import quoted
from lrtag.formats.documents import Document
from lrtag.runtime.progress import log
from lrtag.training.label_slips import mended

_CHANCE_OF_NO_FEATURES = 0.05
_NAMED = 5  # of the conflicts


def first_copies(corpus: Corpus) -> Ints:
    """For each sentence, the first that has the same words, and any `tags` the same too."""
    firsts, bounds = dict[bytes, int](), pairwise(corpus.offsets.tolist())
    rows = np.stack([corpus.ids, *(own.tags for own in corpus.tags.values())], axis=1)
    keys = (rows[start:stop].tobytes() for start, stop in bounds)
    return np.array([firsts.setdefault(key, number) for number, key in enumerate(keys)], int)


def columns_in(documents: Sequence[Document]) -> list[Field]:
    """Those of UPOS, XPOS, FEATS, LEMMA and the glosses that some document has."""
    return [field for field in (*WORD_COLUMNS, GLOSS) if any(doc.has(field) for doc in documents)]


def fields_to_read(fields: Sequence[Field]) -> list[Field]:
    """These, and all others in a gold file that may be learned or help to learn them."""
    return list(dict.fromkeys([*fields, *WORD_COLUMNS, GLOSS, MORPHS, TRANSLATION]))


def with_helpers(fields: Sequence[Field], documents: Sequence[Document]) -> list[Field]:
    """Those of the fields that the documents have, and the other columns that help to learn them:
    UPOS as an input or a constraint, and all of them for lemmas, and the morphs for glosses."""
    helpers = [*WORD_COLUMNS] if LEMMA_FIELD in fields else [POS] * ([*fields] != [GLOSS])
    helpers += [MORPHS] * (GLOSS in fields)
    return [f for f in dict.fromkeys([*fields, *helpers]) if any(d.has(f) for d in documents)]


def merged(documents: Sequence[Document], fields: Sequence[Field]) -> Dataset:
    """Copies of a sentence become one, with all their labels. Of two labels the later counts."""
    corpus = Corpus.join(document.corpus for document in documents)
    starts = offsets_of([document.corpus.size for document in documents])
    if GLOSS in fields:  # the same words with another translation are another sentence
        translations = Annotation.join([_annotation(doc, TRANSLATION) for doc in documents])
        corpus = corpus.with_tags(TRANSLATION.name, translations)

    def place(word: int) -> str:
        number = int(np.searchsorted(starts, word, "right")) - 1
        return f"{documents[number].file}, line {documents[number].lines[word - starts[number]]}"

    originals, annotations = first_copies(corpus), {}
    for field in fields:
        annotation = Annotation.join([_annotation(doc, field) for doc in mended(documents, field)])
        annotations[field] = _latest(annotation, corpus, originals, place)
    whole, kept = Dataset.of(corpus, annotations), np.unique(originals)
    return whole if len(kept) == len(corpus) else whole.take(kept)


def _annotation(document: Document, field: Field) -> Annotation:
    if not document.has(field):
        return Annotation([], np.full(document.corpus.size, UNKNOWN))
    annotation = document.labelled(field).annotation
    if field != FEATS_FIELD:
        return annotation
    annotation = annotation.renamed(sorted_features)
    if not document.has(POS):
        return annotation
    skipped = _never_given_features(document.corpus, annotation, document.annotations[POS])
    return Annotation(annotation.labels, np.where(skipped, UNKNOWN, annotation.tags)).renamed(str)


def _never_given_features(corpus: Corpus, feats: Annotation, pos: Annotation) -> Bools:
    """Per word, whether its empty FEATS means "not annotated" and not "no features".

    That is so for a word without UPOS, and for a sentence in which no word has a feature although
    words with those tags nearly always do.
    """
    is_empty, owners = feats.tags_in([NOTHING]) == 0, run_numbers(corpus.offsets)
    has_features = np.bincount(owners, feats.known & ~is_empty, len(corpus))[owners] > 0
    tags, counted = pos.tags + 1, has_features & feats.known
    empty, seen = (np.bincount(tags, words) for words in (counted & is_empty, counted))
    logs = np.log((empty + 1) / (seen + 1))[tags] * pos.known * is_empty
    is_unlikely = np.bincount(owners, logs, len(corpus)) < np.log(_CHANCE_OF_NO_FEATURES)
    return is_empty & (~pos.known | (is_unlikely[owners] & ~has_features))


def _latest(
    annotation: Annotation, corpus: Corpus, originals: Ints, place: Callable[[int], str]
) -> Annotation:
    """The first copy of each sentence takes the last label that any copy has for each word."""
    labels, tags = annotation.labels, annotation.tags
    given = np.flatnonzero(tags != UNKNOWN)
    places = corpus.words_of(originals)[given]
    latest = np.full(corpus.size, -1)
    np.maximum.at(latest, places, given)
    overruled = given[tags[given] != tags[latest[places]]]
    for word in overruled[:_NAMED]:
        form, later = corpus.types[corpus.ids[word]], latest[places[np.searchsorted(given, word)]]
        first, second = (f"{quoted(labels[tags[at]])} in {place(at)}" for at in (word, later))
        message = "copies of a sentence conflict: %s is %s, but %s. The later one counts."
        log.warning(message, quoted(form), first, second)
    if len(overruled) > _NAMED:
        log.warning("%d more labels conflict.", len(overruled) - _NAMED)
    return Annotation(labels, np.append(tags, np.int32(UNKNOWN))[latest]).renamed(str)

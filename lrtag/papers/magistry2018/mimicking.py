"""Extending a set of vectors to unknown words with Mimick."""

from collections.abc import Sequence

import numpy as np

from lrtag.data.arrays import pick
from lrtag.data.corpus import Corpus, positions
from lrtag.errors import DataError
from lrtag.features.mimick import Mimick
from lrtag.formats import documents, model_file, vec
from lrtag.formats.npy import LONGEST_WORD, Vectors
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run
from lrtag.runtime.threads import serial_blas


def load_mimick(source: Source, vectors: Vectors, vectors_file: str) -> Mimick:
    with model_file.damage_reported(source.name):
        mimick = Mimick.restore(model_file.read(source, "mimick"))
    if mimick.dim != vectors.dim:
        raise DataError(
            f"it makes vectors of width {mimick.dim}, but those of {vectors_file} have width "
            f"{vectors.dim}. Train it on that file.",
            source.name,
        )
    return mimick


def learn_mimick(vectors: Vectors, run: Run) -> Mimick:
    from lrtag.papers.magistry2018.mimick_training import train_mimick

    mimick, closeness = train_mimick(vectors, run)
    if closeness:
        log.info("Mean cosine on %d held-out words: %.3f (the mean vector gets %.3f).", *closeness)
    return mimick


def extend_files(
    source: Source, texts: Sequence[Source], model: Source | None, run: Run
) -> tuple[Vectors, Mimick]:
    """The vectors, followed by one for each other word of the texts."""
    vectors = vec.read_vectors(source)
    words = Corpus.join(documents.load(text).corpus for text in texts).types
    new = pick(words, np.flatnonzero(positions(vectors.words, words) < 0))
    new = [word for word in new if len(word) <= LONGEST_WORD]
    with serial_blas():
        mimick = load_mimick(model, vectors, source.name) if model else learn_mimick(vectors, run)
        added = mimick.vectors(new)
    # A capitalised word has the vector of its lower-case form, as it would in a tagger.
    lowered = positions(vectors.words, map(str.lower, new))
    added[lowered >= 0] = vectors.matrix[lowered[lowered >= 0]]
    if texts:
        log.info("Added %s words to %s.", f"{len(new):,}", f"{len(vectors.words):,}")
    return Vectors(vectors.words + new, np.vstack([vectors.matrix, added])), mimick

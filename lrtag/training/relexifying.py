"""A related language's annotated sentences, rewritten word by word in our language."""

from collections import Counter
from dataclasses import replace

import numpy as np
from scipy import sparse

from lrtag.data.arrays import Floats, Ints, Memo, Sparse
from lrtag.data.corpus import Corpus
from lrtag.data.datasets import Dataset
from lrtag.data.fields import Field
from lrtag.features.sound_changes import romanised
from lrtag.features.spelling import Spelling
from lrtag.training.counterparts import CommonWords, Counterparts

_WORDS, _COPIES = 150_000, 2
_SWAPPED = 0.85  # of the words that have a counterpart
_KEPT = 0.7  # of the others; the rest give way to any word of ours with their label
_FLATTENING = 0.75  # a word of ours is drawn in proportion to its count to this power
_RARE_LETTER = 1e-4


def relexified(
    data: Dataset, guide: Field, found: Counterparts, rng: np.random.Generator
) -> Dataset:
    """Copies of the sentences with our words in them. `found` has beliefs about the `guide`."""
    data = data.take(np.tile(data.corpus.sample_numbers(_WORDS, rng), _COPIES))
    corpus, ours, beliefs = data.corpus, found.ours, found.beliefs
    tags, spelling = data.labels[guide].tags[:, 0], Spelling(corpus.types)
    is_free = np.isin(spelling.kinds, [ord("a"), ord("A")])[corpus.ids] & data.labels[guide].known
    weights = ours.counts**_FLATTENING * ours.is_spelt

    # A row for each word and label of theirs, with the counterparts that can have that label.
    keys = found.theirs.numbers_in(corpus).astype(np.int64) * beliefs.shape[1] + tags
    keys, rows = np.unique(keys, return_inverse=True)
    words, labels = np.divmod(keys, beliefs.shape[1])
    by_theirs = sparse.vstack([found.links.T, sparse.csr_array((1, len(ours.words)))]).tocsr()
    options = by_theirs[words].tocoo()
    options.data *= beliefs[options.col, labels[options.row]] ** 0.5
    chances = _SWAPPED * np.minimum(options.sum(axis=1), 1)[rows]
    swapped = is_free & (rng.random(corpus.size) < chances)
    filled = is_free & ~swapped & (rng.random(corpus.size) > _KEPT) & ours.is_spelt.any()
    unmatched = (1.1 - found.links.sum(axis=1)) * weights

    forms = np.array(transliterated(corpus, ours), object)[corpus.ids]
    choices = np.array([ours.words, [word.capitalize() for word in ours.words]], object)
    case = spelling.capitalised[corpus.ids].astype(int)
    forms[swapped] = choices[case[swapped], _drawn(options.multiply(weights), rows[swapped], rng)]
    forms[filled] = choices[case[filled], _drawn(beliefs.T**2 * unmatched, tags[filled], rng)]
    # A word that was chosen for one label has none of the others.
    kept = {
        field: own if field == guide else replace(own, weights=own.weights * ~filled[:, None])
        for field, own in data.labels.items()
    }
    return replace(data, labels=kept).with_forms(forms.tolist())


def transliterated(text: Corpus, ours: CommonWords) -> list[str]:
    """The text's types, with each letter that we lack replaced by ours for the same sound."""
    counts = Counter(filter(str.isalpha, "".join(ours.words)))
    least = _RARE_LETTER * counts.total()
    # The commonest letter for each sound comes last, and so is kept.
    letters = [letter for letter, count in reversed(counts.most_common()) if count >= least]
    by_sound = {romanised(letter): letter for letter in letters}

    def written(code: int) -> str:
        letter = chr(code)
        if not letter.isalpha() or letter.lower() in letters:
            return letter
        sound = romanised(letter)
        own = by_sound.get(sound) or "".join(by_sound.get(part, part) for part in sound)
        return own.capitalize() if letter.isupper() else own

    table = Memo(written)
    return [word.translate(table) or word for word in text.types]


def _drawn(weights: Sparse | Floats, rows: Ints, rng: np.random.Generator) -> Ints:
    """For each of these rows a column, drawn in proportion to its weight."""
    table = sparse.csr_array(weights)
    totals = np.append(0, np.cumsum(table.data))
    points = rng.uniform(totals[table.indptr[rows]], totals[table.indptr[rows + 1]])
    drawn: Ints = table.indices[np.searchsorted(totals[:-1], points, "right") - 1]
    return drawn

"""What a sentence's free translation says about the glosses of its words."""

from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints, lookup, offsets_of, run_numbers, spans
from lrtag.model.glosses.context import LONGEST_TRANSLATION, Choices, Feature, Text
from lrtag.model.glosses.options import AFFIX, STEM
from lrtag.model.hashing import joined

_LEVELS = np.array([0.05, 0.3, 0.7, 1.3, 2, 3, 4.5, 6])
_UNEXPLAINED = 0.002
_DIAGONAL = 4.0  # how strongly a word is expected at the same place in the translation
_LEAST_RENDERING = 0.3
_REACH = 8


class Dictionary(NamedTuple):
    """How likely each gloss is to be translated by each word, as in IBM Model 1."""

    pairs: Array  # sorted keys
    chances: Floats

    def of(self, glosses: Array, words: Array) -> Floats:
        """The gloss 0 stands for none, and gives the words that translate nothing."""
        return np.append(self.chances, np.float32(0))[lookup(self.pairs, joined(glosses, words))]


class _Support(NamedTuple):
    """For every gloss that some word of the text may have, how well the translation bears it out:
    by the dictionary, by its own letters, and by both near the word's place."""

    owners: Ints  # the word
    rows: Ints  # of the table's parts
    gains: Floats  # (glosses, 3)
    renderings: Ints  # per word, the word of the translation that renders its stem, or -1


def _relative_places(offsets: Ints) -> Floats:
    """How far through its sentence each word is, from 0 to 1."""
    owners = run_numbers(offsets)
    return (np.arange(len(owners)) - offsets[owners] + 0.5) / np.diff(offsets)[owners]


def _support(text: Text, dictionary: Dictionary) -> _Support:
    table, said = text.table, text.translations
    counts = np.diff(table.part_offsets)[text.numbers]
    rows, owners = spans(table.part_offsets[text.numbers], counts), run_numbers(offsets_of(counts))
    is_gloss = table.parts["kind"][rows] <= AFFIX
    rows, owners = rows[is_gloss], owners[is_gloss]
    glosses, sentences = table.parts[rows], run_numbers(text.offsets)[owners]

    sizes = np.diff(said.offsets)[sentences]
    gloss, word = run_numbers(offsets_of(sizes)), spans(said.offsets[sentences], sizes)
    learned = dictionary.of(glosses["key"][gloss], said.words[word])
    literal = np.zeros(len(word), bool)
    for own in glosses["literal"].T:
        for start in said.starts.T:
            literal |= own[gloss] == start[word]
    linked = np.flatnonzero((learned > 0) | literal)
    gloss, word, learned, literal = gloss[linked], word[linked], learned[linked], literal[linked]

    distances = _relative_places(text.offsets)[owners[gloss]] - _relative_places(said.offsets)[word]
    near = (learned + literal * 0.3) * np.exp(-_DIAGONAL * np.abs(distances))
    unexplained = dictionary.of(np.zeros_like(said.words), said.words) + _UNEXPLAINED
    pairs = owners[gloss] * np.int64(LONGEST_TRANSLATION) + word % LONGEST_TRANSLATION
    pairs, priors, gains = np.unique(pairs, return_inverse=True)[1], glosses["prior"][gloss], []
    for chances in (learned, literal * 0.5, near):
        # How much likelier a word of the translation becomes, beside what other words explain.
        claims = chances * priors
        others = np.bincount(word, claims)[word] - np.bincount(pairs, claims)[pairs]
        gains.append(np.log1p(chances / (np.maximum(others, 0) + unexplained[word])))

    strength = gains[2] * priors * (glosses["kind"][gloss] == STEM)
    order = np.argsort(-strength, kind="stable")[: np.sum(strength > _LEAST_RENDERING)]
    rendered, firsts = np.unique(owners[gloss[order]], return_index=True)
    renderings = np.full(len(counts), -1)
    renderings[rendered] = word[order[firsts]]
    sums: Array = np.stack([np.bincount(gloss, own, len(rows)) for own in gains], axis=1)
    return _Support(owners, rows, sums, renderings)


def translation_features(
    text: Text, choices: Choices, dictionary: Dictionary
) -> tuple[list[Feature], Floats]:
    """With them come a few measures for each part."""
    support, parts = _support(text, dictionary), text.table.parts[choices.parts]
    keys, single = joined(parts["key"], parts["kind"]), np.flatnonzero(parts["kind"] <= AFFIX)
    size, kinds = np.int64(len(text.table.parts)), parts["kind"][single]
    wanted = (choices.owners * size + choices.parts)[single]
    gains = support.gains[np.searchsorted(support.owners * size + support.rows, wanted)]
    measures = np.zeros((len(parts), 6), np.float32)
    measures[single] = np.hstack([gains * (kinds == kind)[:, None] for kind in (STEM, AFFIX)])
    learned, literal, near = np.searchsorted(_LEVELS, gains).T
    matches = [
        *((kinds, level) for level in (learned, literal, near)),
        (kinds, learned // 2, literal // 2),
        (keys[single], literal > 0),
    ]
    features = [Feature.of("match", number, single, *own) for number, own in enumerate(matches)]

    # Prepositions, articles and endings around a stem's rendering tell of its affixes.
    said, sentences = text.translations, run_numbers(text.offsets)[choices.owners]
    starts, stops = said.offsets[sentences], said.offsets[sentences + 1]
    found = np.flatnonzero(support.renderings[choices.owners] >= 0)
    around = [(said.endings, 0), *((said.words, shift) for shift in range(-3, 3))]
    for number, (column, shift) in enumerate(around):
        place = support.renderings[choices.owners[found]] + shift
        exists = (place >= starts[found]) & (place < stops[found])
        context = column[np.where(exists, place, 0)] * exists
        features.append(Feature.of("rendering", number, found, keys[found], context))

    middles = starts + _relative_places(text.offsets)[choices.owners] * (stops - starts)
    firsts = np.maximum(np.rint(middles).astype(int) - _REACH, starts)[single]
    sizes = np.minimum(np.rint(middles).astype(int) + _REACH, stops)[single] - firsts
    part, words = np.repeat(single, sizes), said.words[spans(firsts, sizes)]
    return [*features, Feature.of("translation", 0, part, keys[part], words)], measures

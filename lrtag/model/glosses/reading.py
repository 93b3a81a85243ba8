"""From a corpus to each word's candidates. The work on a word is done once for all its uses."""

from typing import NamedTuple

import numpy as np

from lrtag.data.corpus import Annotation, Corpus
from lrtag.data.fields import GLOSS, MORPHS, TRANSLATION, Field
from lrtag.model.glosses.analyses import Analysis, Morph, fits, is_mark, peeled
from lrtag.model.glosses.context import Text, Translations
from lrtag.model.glosses.keys import key
from lrtag.model.glosses.morphology import Candidate, Morphology
from lrtag.model.glosses.options import Options, Table, options_of

Label = tuple[str | None, str | None]  # the values of MSeg and MGloss

_REMEMBERED = 40_000


class Conventions(NamedTuple):
    """How the gold treats what is not a letter."""

    letters: str  # marks that belong to a word even at its edge, as an apostrophe may
    copies_marks: bool  # punctuation is its own gloss; otherwise it has none
    copies_numbers: bool


def _given(corpus: Corpus, field: Field) -> Annotation:
    return corpus.tags.get(field.name) or Annotation([], np.full(corpus.size, -1))


class Reader:
    def __init__(self, morphology: Morphology, conventions: Conventions) -> None:
        self.morphology, self.conventions = morphology, conventions
        self._done: dict[tuple[str, str | None, str | None], Options] = {}

    def text(self, corpus: Corpus) -> tuple[Text, list[Label]]:
        """With the labels of each candidate in the text's table."""
        peels = [peeled(form, self.conventions.letters) for form in corpus.types]
        words = Annotation.of_values([word for _, word, _ in peels]).at(corpus.ids)
        known = words, _given(corpus, MORPHS), _given(corpus, GLOSS)
        keys = np.zeros(corpus.size, np.int64)
        for annotation in known:
            keys = keys * (len(annotation.labels) + 1) + annotation.tags + 1
        _, firsts, numbers = np.unique(keys, True, True)
        options = list(map(self._options, *(own.at(firsts).values() for own in known)))
        marks = [
            (key(before) * bool(before), key(after) * bool(after), word[:1].isupper())
            for before, word, after in peels
        ]
        text = Text(
            Table.of(options),
            numbers,
            corpus.offsets,
            np.array(marks, np.uint64)[corpus.ids],
            np.array([all(map(is_mark, form)) for form in corpus.types])[corpus.ids],
            Translations.of(translations_in(corpus)),
        )
        return text, [(a or None, b or None) for own in options for a, b in own.labels]

    def _options(self, word: str, segmented: str | None, glossed: str | None) -> Options:
        if (options := self._done.get((word, segmented, glossed))) is None:
            if len(self._done) > _REMEMBERED:
                self._done.clear()
            candidates = self._candidates(word, segmented)
            if glossed:  # morphs that do not match a person's gloss must not be put beside it
                matching = [c for c in candidates if fits(c.glossed, glossed)]
                candidates = matching or [_only(segmented or "", glossed)]
            options = options_of(word, candidates, self.morphology)
            self._done[word, segmented, glossed] = options
        return options

    def _candidates(self, word: str, segmented: str | None) -> list[Candidate]:
        word = word.replace("|", "/")  # MISC cannot hold a bar
        if word.lower() not in self.morphology.words and word not in self.morphology.glosses:
            if all(map(is_mark, word)):
                copy = word * self.conventions.copies_marks
                return [_only(segmented or copy, copy)]
            if self.conventions.copies_numbers and is_number(word) and segmented in (None, word):
                return [_only(word, word)]
        return self.morphology.candidates(word, segmented)


def is_number(word: str) -> bool:
    return word[:1].isdigit() and not any(map(str.isalpha, word))


def translations_in(corpus: Corpus) -> list[str | None]:
    """For each sentence, none of which may be empty."""
    return _given(corpus, TRANSLATION).at(corpus.offsets[:-1]).values()


def _only(segmented: str, glossed: str) -> Candidate:
    analysis = Analysis((), Morph(segmented, glossed), ())
    return Candidate(analysis, segmented, glossed, seen=0, share=1, spelling=0, prior=1)

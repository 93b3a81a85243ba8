"""Training the glosser.

Its rankers must learn what to do with words and stems that the gold lacks. So each tenth of the
gold is analysed with only what the other nine tenths know, and the rankers learn from that.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from lrtag.data.arrays import Bools, Memo, offsets_of, pick, run_numbers, run_sums, spans
from lrtag.data.corpus import Annotation, Corpus, nfc, positions
from lrtag.data.datasets import Dataset
from lrtag.data.fields import GLOSS, MORPHS, TRANSLATION, UNKNOWN_GLOSS
from lrtag.errors import quoted
from lrtag.model.glosses.analyses import BOUNDARIES, Entry, is_mark, split
from lrtag.model.glosses.context import Text, Translations
from lrtag.model.glosses.glosser import Glosser
from lrtag.model.glosses.keys import key
from lrtag.model.glosses.morphology import Lexicon, Morphology, unknown
from lrtag.model.glosses.reading import Conventions, Label, Reader, is_number, translations_in
from lrtag.model.glosses.translations import Dictionary
from lrtag.model.hashing import joined
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import LONGEST_SENTENCE
from lrtag.runtime.progress import log
from lrtag.training.glosses.entries import Glossed, entries_of, marks_in_words
from lrtag.training.glosses.fitting import Lesson, fitted

_FOLDS = 10
_MOST_EXAMPLES = 60_000  # words; all the gold still gives its stems and affixes
_LEAST_TRANSLATED = 20  # sentences
_ROUNDS = 5
_LEAST_CHANCE = 0.004

Sentence = Sequence[Entry | None]


def train_glosser(gold: Dataset, lexicon: Lexicon, earlier: Pipeline | None = None) -> Glosser:
    """An `earlier` model gives its lexicon, and the words that this gold does not have."""
    parts = earlier.components if earlier else ()
    old = next((part for part in parts if isinstance(part, Glosser)), None)
    corpus = gold.corpus.cut(LONGEST_SENTENCE)
    words = _glossed(gold)
    counts = Counter(filter(None, words))
    conventions = _conventions(corpus, words, counts)
    entry_of = entries_of(counts, conventions.letters)
    found = [entry_of[word] if word else None for word in words]
    sentences = [found[start:stop] for start, stop in pairwise(corpus.offsets.tolist())]
    _report_mismatches(counts)

    lexicon = _tidied(lexicon) or (old.lexicon if old else {})
    kept = _still_valid(old.entries, entry_of.values()) if old else Counter()
    entries = kept + Counter(filter(None, found))
    if old and kept.total() > counts.total():  # the old rankers have seen far more
        return replace(old, entries=entries, lexicon=lexicon)

    texts = translations_in(corpus)
    lessons = list(_lessons(corpus, sentences, entries, lexicon, conventions))
    rankers = [fitted(lessons, None)]
    if (
        sum(any(own) for own, text in zip(sentences, texts, strict=True) if text)
        >= _LEAST_TRANSLATED
    ):
        rankers.append(fitted(lessons, _dictionary(sentences, texts)))
    return Glosser(entries, lexicon, conventions, rankers)


def _still_valid(old: Mapping[Entry, int], new: Collection[Entry]) -> Counter[Entry]:
    """The old words that the new gold lacks. A stem whose only gloss has been corrected in one
    word has the new gloss in all."""
    present = {entry.word: entry.analysis.stem for entry in new}
    stems = {entry.analysis.stem for entry in new}
    senses = Counter(stem.form for stem in {entry.analysis.stem for entry in old})
    corrected = {
        stem: present[word]
        for word, (_, stem, _), _ in old
        if word in present and present[word].form == stem.form
        if stem not in stems and senses[stem.form] == 1
    }
    kept = Counter[Entry]()
    for (word, analysis, pieces), count in old.items():
        if word not in present:
            stem = corrected.get(analysis.stem, analysis.stem)
            kept[Entry(word, analysis._replace(stem=stem), pieces)] += count
    return kept


def _glossed(gold: Dataset) -> list[Glossed | None]:
    """Without `MSeg=`, a word is one morph."""
    forms, glosses = gold.corpus.forms(), gold.labels[GLOSS].best().values()
    morphs = gold.labels[MORPHS].best().values() if MORPHS in gold.labels else [None] * len(forms)
    return [
        (form, segmented or "", glossed) if glossed else None
        for form, segmented, glossed in zip(forms, morphs, glosses, strict=True)
    ]


def _conventions(
    corpus: Corpus, words: Sequence[Glossed | None], counts: Mapping[Glossed, int]
) -> Conventions:
    offsets = corpus.offsets
    is_glossed = np.array([word is not None for word in words])
    counted = np.repeat(run_sums(is_glossed, offsets) > 0, corpus.lengths)
    is_copy = np.array([word is not None and word[0] == word[2] for word in words])

    def copies(kinds: list[bool]) -> bool:
        chosen = np.array(kinds)[corpus.ids] & counted
        return bool(2 * is_copy[chosen].sum() > chosen.sum())

    marks = [all(map(is_mark, form)) for form in corpus.types]
    return Conventions(
        marks_in_words(counts), copies(marks), copies([*map(is_number, corpus.types)])
    )


def _report_mismatches(counts: Mapping[Glossed, int]) -> None:
    def sizes(marks: str, word: Glossed) -> set[int]:
        return {len(split(text, marks)[0]) for text in (word[1] or word[0], word[2])}

    odd = [word for word in counts if all(len(sizes(marks, word)) > 1 for marks in BOUNDARIES)]
    if odd:
        log.warning(
            "%d of the glossed words do not have one gloss for each morph, such as %s beside %s. "
            "They are learned whole, so they teach nothing about their affixes.",
            sum(counts[word] for word in odd),
            quoted(odd[0][1] or odd[0][0]),
            quoted(odd[0][2]),
        )


def _tidied(lexicon: Lexicon) -> Lexicon:
    """With glosses as an interlinear text has them: `go out; leave` is `go.out` or `leave`."""
    tidy: dict[str, dict[str, float]] = {}
    for headword, glosses in lexicon.items():
        form = nfc(headword).replace("|", "/")
        for text, weight in glosses.items() if form.strip(BOUNDARIES[0]) else ():
            for gloss in re.split("[;,]", nfc(text)) if weight > 0 else ():
                gloss = ".".join(re.findall(f"[^{BOUNDARIES[0]}|\\s]+", gloss))
                if gloss and UNKNOWN_GLOSS not in gloss:
                    tidy.setdefault(form, {})[gloss] = weight / max(glosses.values())
    return tidy


def _lessons(
    corpus: Corpus,
    sentences: Sequence[Sentence],
    entries: Counter[Entry],
    lexicon: Lexicon,
    conventions: Conventions,
) -> Iterator[Lesson]:
    texts = translations_in(corpus)
    corpus = replace(corpus, tags={k: v for k, v in corpus.tags.items() if k == TRANSLATION.name})
    useful = np.flatnonzero(list(map(any, sentences)))
    share = _MOST_EXAMPLES / corpus.lengths[useful].sum()
    # The folds are unbroken stretches, because new text is new in its subject as well.
    for fold in np.array_split(useful, min(_FOLDS, len(useful))):
        held = Counter(entry for number in fold for entry in sentences[number] if entry)
        morphology = Morphology(entries - held, lexicon)
        others = np.setdiff1d(useful, fold)
        dictionary = _dictionary(pick(sentences, others), pick(texts, others))
        fold = fold[np.diff(np.ceil(np.arange(len(fold) + 1) * share)) > 0]
        text, labels = Reader(morphology, conventions).text(corpus.take(fold))
        wanted = [entry for number in fold for entry in sentences[number]]
        yield Lesson(text, _right(text, labels, wanted, morphology), dictionary)


def _right(text: Text, labels: Sequence[Label], wanted: Sentence, morphology: Morphology) -> Bools:
    """For each word's candidates, whether it has the right gloss. For a stem that is not known
    with its gloss, the right answer is to say so."""

    def answer(entry: Entry | None) -> str:
        if entry is None:
            return ""
        analysis = entry.analysis
        if analysis.stem not in morphology.stems.chances:
            analysis = analysis._replace(stem=unknown(analysis.stem.form))
        return analysis.written()[1]

    glosses = Annotation.of_values([gloss for _, gloss in labels])
    sizes = np.diff(text.table.offsets)[text.numbers]
    offered = glosses.tags[spans(text.table.offsets[text.numbers], sizes)]
    owners = run_numbers(offsets_of(sizes))
    exact = [entry.analysis.written()[1] if entry else "" for entry in wanted]
    is_exact, is_honest = (
        (positions(glosses.labels, own)[owners] == offered) & (offered >= 0)
        for own in (exact, map(answer, wanted))
    )
    return np.where(np.bincount(owners, is_exact)[owners] > 0, is_exact, is_honest)


def _dictionary(sentences: Sequence[Sentence], texts: Sequence[str | None]) -> Dictionary:
    """By expectation maximisation, with each word of a translation due to one gloss or to none."""
    said = Translations.of(texts)
    keys = Memo[Entry, list[int]](lambda entry: [key(m.gloss) for m in entry.analysis.morphs])
    own = [[0, *(k for entry in sentence if entry for k in keys[entry])] for sentence in sentences]
    glosses, offsets = np.fromiter(chain(*own), np.uint64), offsets_of(list(map(len, own)))
    sizes = np.diff(offsets)[run_numbers(said.offsets)]
    word, gloss = run_numbers(offsets_of(sizes)), spans(offsets[run_numbers(said.offsets)], sizes)
    pairs, cells = np.unique(joined(glosses[gloss], said.words[word]), return_inverse=True)
    kinds = np.zeros(len(pairs), np.int64)
    kinds[cells] = np.unique(glosses, return_inverse=True)[1][gloss]
    chances = np.ones(len(pairs))
    for _ in range(_ROUNDS):
        votes = chances[cells]
        counts = np.bincount(cells, votes / np.bincount(word, votes)[word])
        chances = counts / (np.bincount(kinds, counts) + 1)[kinds]
    kept = (chances > _LEAST_CHANCE) | (kinds == 0)
    return Dictionary(pairs[kept], chances[kept].astype(np.float32))

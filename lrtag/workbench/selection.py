"""Choosing the words that are most worth annotating."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lrtag.data.arrays import Bools, Floats, Ints, pick, run_numbers, spans, unit_rows
from lrtag.data.corpus import Annotation, Corpus, Labelled
from lrtag.data.fields import POS, Field, set_misc
from lrtag.data.sentences import Sentences
from lrtag.errors import DataError, UsageError
from lrtag.features.spelling import Spelling, normalised
from lrtag.formats import documents
from lrtag.formats.documents import Document
from lrtag.formats.streams import Source, rereadable
from lrtag.formats.table.writing import SELECTION_KEYS
from lrtag.model.network import NetworkHead
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import Guesses, Head, Prediction, Tagger, probabilities, run_heads
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run
from lrtag.segment.tokenizer import Tokenizer
from lrtag.tagging.steps import steps_for
from lrtag.tagging.streaming import Tagging
from lrtag.training.gold import first_copies

_REPEATS = 2.0  # a type that has been asked for n times is worth (n + 1) ** -_REPEATS as much
_REPEATS_IF_COVERING = 1.0  # there the likeness of words keeps out needless repeats
_SHARPNESS = 1.3
_CANDIDATES = 6  # for each word wanted
_SAMPLE, _MAX_COVERING = 5000, 1000
_ROUNDS = 20  # of choosing sentences, between which the worth of their words is spent

Likeness = Callable[[Ints, Ints], Floats]  # of some words to others


@dataclass(frozen=True)
class Selecting:
    fields: Sequence[Field]  # those to be annotated; a word is done if it has the first
    words: int
    sentences: bool = False
    guesses: bool = False  # put the models' labels into the real columns, marked as unchecked


def _ranks_within(groups: Ints, scores: Floats) -> Ints:
    """Per item, how many items of its group score higher."""
    order = np.lexsort((-scores, groups))
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


class _Decisiveness(Tagger):
    """The same tagger, but its confidence is how far the best label is ahead of the next.

    A word torn between two labels teaches more than one that fits none.
    """

    def __init__(self, tagger: Tagger) -> None:
        self._tagger, self.field, self.labels = tagger, tagger.field, tagger.labels

    def predict(self, corpus: Corpus) -> Prediction:
        return self._tagger.predict(corpus)

    def guess(self, corpus: Corpus, confidence: bool = False) -> Guesses:
        prediction = self.predict(corpus)
        chances = np.pad(prediction.probabilities, ((0, 0), (0, 1)))
        second, first = np.partition(chances, -2, axis=1)[:, -2:].T
        return Guesses(Annotation(self.labels, prediction.best), 1 - (second / first) ** _SHARPNESS)


def worth(
    corpus: Corpus,
    doubts: Floats,
    done: Bools,
    rng: np.random.Generator,
    repeats: float = _REPEATS,
) -> Floats:
    """Per word, what its label would be worth, given that better words of its kind come first.

    One label settles much of the doubt about all words of a type. The word that stands for the type
    is drawn in proportion to its doubt, so it is hard but seldom freakish.
    """
    words = normalised(corpus)
    totals = np.bincount(words.ids, doubts * ~done)
    lots = np.where(done, np.inf, doubts / rng.exponential(size=corpus.size))
    values = totals[words.ids] * (1.0 + _ranks_within(words.ids, lots)) ** -repeats
    return np.where(done, -1, values)


def _whole_sentences(corpus: Corpus, doubts: Floats, done: Bools, count: int) -> Bools:
    words, owners = normalised(corpus), run_numbers(corpus.offsets)
    totals, chosen = np.bincount(words.ids, doubts * ~done) ** 0.5, np.zeros(corpus.size, bool)
    _, firsts = np.unique(owners.astype(np.int64) * len(totals) + words.ids, return_index=True)
    for number in range(1, _ROUNDS + 1):
        asked, free = np.bincount(words.ids, done | chosen), ~(done | chosen)
        values = (totals * (1 + asked) ** -_REPEATS)[words.ids] * free
        costs = np.bincount(owners, free)
        scores = np.bincount(owners[firsts], values[firsts]) / (costs + 3)
        order = np.argsort(-np.where(costs > 0, scores, -1), kind="stable")
        if (wanted := count * number / _ROUNDS - chosen.sum()) > 0:
            taken = order[: np.searchsorted(np.cumsum(costs[order]), wanted) + 1]
            chosen |= np.isin(owners, taken) & free
    return chosen


def _done(pool: Corpus, excluded: Sequence[Document], field: Field) -> tuple[Corpus, Bools, Ints]:
    """The pool followed by the annotated text, the words that have a label in some copy of their
    sentence, and the sentences that are a first copy."""
    parts = [Labelled(document.corpus, document.annotations[field]) for document in excluded]
    whole = Labelled.join([Labelled(pool, Annotation([], np.full(pool.size, -1))), *parts])
    originals = first_copies(whole.corpus)
    places = whole.corpus.words_of(originals)
    done = np.bincount(places, whole.annotation.known, whole.corpus.size) > 0
    distinct = np.flatnonzero(originals == np.arange(len(whole.corpus)))
    return whole.corpus, done, distinct


def _most_covering(
    ranked: Ints, doubts: Floats, count: int, likeness: Likeness, rng: np.random.Generator
) -> Ints:
    """Of the best words, those that together are like as much of the doubtful text as can be.

    Each is the greatest gain, given those before it, over a sample drawn in proportion to doubt.
    """
    lots = doubts / rng.random(len(doubts))
    sample = np.argsort(-lots, kind="stable")[:_SAMPLE]
    weights = np.maximum(doubts[sample], lots[sample[-1]]).astype(np.float32)
    candidates = ranked[: _CANDIDATES * min(count, _MAX_COVERING)]
    alike, covered = likeness(candidates, sample), np.zeros(len(sample), np.float32)
    gains, chosen = alike @ weights, list[int]()
    while len(chosen) < min(count, _MAX_COVERING, len(candidates)):
        best = int(gains.argmax())  # gains only fall, so the others need no new reckoning
        gains[best] = np.maximum(alike[best] - covered, 0) @ weights
        if gains.argmax() == best:
            chosen.append(best)
            covered, gains[best] = np.maximum(covered, alike[best]), -1
    return np.append(ranked[chosen], np.delete(ranked, chosen))[:count]


def _likeness(tagger: NetworkHead, pool: Corpus, these: Ints, those: Ints) -> Floats:
    """From 0 to 1, by the words' vectors and by the labels between which the tagger wavers."""

    def described(words: Ints) -> tuple[Floats, Floats]:
        sentences = np.unique(np.searchsorted(pool.offsets, words, "right") - 1)
        beliefs = probabilities(tagger, pool.take(sentences))
        vectors = tagger.network.backbone.embedder.embed(
            Spelling(pick(pool.types, pool.ids[words]))
        )
        return unit_rows(vectors), beliefs[np.searchsorted(pool.words_of(sentences), words)] ** 0.5

    (vectors, beliefs), (others, theirs) = described(these), described(those)
    return np.maximum(vectors @ others.T, 0) ** 1.5 * (beliefs @ theirs.T) ** 4


def best_words(
    pool: Corpus,
    doubts: Floats,
    likeness: Likeness | None,
    excluded: Sequence[Document],
    wanted: Selecting,
    seed: int,
) -> Ints:
    """The words of the pool that are most worth annotating, the best first."""
    whole, done, distinct = _done(pool, excluded, wanted.fields[0])
    # Of a repeated sentence only the first copy is on offer. Annotated words count for their types.
    offered = np.zeros(whole.size, bool)
    offered[whole.words_of(distinct)] = True
    offered &= done | (np.arange(whole.size) < pool.size)
    words = np.flatnonzero(offered)
    offsets = np.unique(np.searchsorted(words, whole.offsets))
    text = Corpus(whole.types, whole.ids[words], offsets).take(np.arange(len(offsets) - 1))
    doubts, done = np.pad(doubts, (0, whole.size - pool.size))[words] + 1e-6, done[words]
    if wanted.sentences:
        best = np.flatnonzero(_whole_sentences(text, doubts, done, wanted.words))
    else:
        rng, free = np.random.default_rng(seed), np.flatnonzero(~done)
        repeats = _REPEATS_IF_COVERING if likeness else _REPEATS
        ranked: Ints = np.argsort(-worth(text, doubts, done, rng, repeats)[free], kind="stable")
        if likeness and len(free):
            places = words[free]
            ranked = _most_covering(
                ranked, doubts[free], wanted.words, lambda a, b: likeness(places[a], places[b]), rng
            )
        best = free[ranked[: wanted.words]]
    return words[best]


def doubts_about(
    pool: Corpus, heads: Sequence[Head], fields: Sequence[Field], threads: int
) -> tuple[Floats, Likeness | None, Annotation | None]:
    """Per word, a doubt from 0 to 1; a way to compare words; and the first field's
    guesses. Without a model, rare words are the doubtful ones."""
    if not heads:
        return pool.counts()[pool.ids] ** -0.3, None, None
    decisive = [_Decisiveness(head) if isinstance(head, Tagger) else head for head in heads]
    guesses = run_heads(decisive, pool, threads, confidence=True)
    judged = [guesses[field] for field in fields if field in guesses] or [guesses[heads[-1].field]]
    doubts = 1 - np.prod([np.asarray(own.confidences) for own in judged], axis=0)
    main = next((head for head in heads if head.field == fields[0]), heads[-1])
    likeness = None
    if isinstance(main, NetworkHead) and main.network.backbone.embedder.dim:
        tags = {f.name: guesses[f].annotation for f in main.needs if f in guesses}
        likeness = partial(_likeness, main, replace(pool, tags={**pool.tags, **tags}))
    return doubts, likeness, judged[0].annotation if fields[0] in guesses else None


def select_file(
    source: Source,
    models: Sequence[Pipeline],
    exclude: Sequence[Source],
    wanted: Selecting,
    run: Run,
) -> Iterator[Sentences]:
    """The sentences that hold the chosen words, which are marked."""
    if wanted.guesses and not models:
        raise UsageError("--guesses needs a model. Name one with -m.")
    excluded = [documents.load(file, wanted.fields[:1]) for file in exclude]
    reader = (models[0].tokenizer if models else Tokenizer()).reader("prose")
    steps = steps_for(models)
    heads = [step.head for step in steps]
    guessing = Tagging(
        [s._replace(keeps=False, writes=s.head.field in wanted.fields) for s in steps],
        unchecked=True,
    )
    with rereadable(source) as again:
        document = documents.load(again, [POS], reader)
        pool = document.corpus
        if any(head.needs for head in heads) and all(head.field != POS for head in heads):
            pool = pool.with_tags(POS.name, document.pos_input())
        doubts, likeness, guesses = doubts_about(pool, heads, wanted.fields, run.threads)
        best = best_words(pool, doubts, likeness, excluded, wanted, run.seed)
        chosen = np.bincount(best, minlength=pool.size) > 0
        if not chosen.any():
            raise DataError("all its words are annotated already. Give more text.", source.name)
        start = count = 0
        for sentences in documents.stream(again, reader.silent):
            words = slice(start, start + len(sentences.forms))
            start, marked = words.stop, chosen[words]
            numbers = np.unique(run_numbers(sentences.offsets)[marked])
            if not len(numbers):
                continue
            kept = words.start + spans(
                sentences.offsets[numbers], np.diff(sentences.offsets)[numbers]
            )
            shown = guesses.at(kept) if guesses and not wanted.guesses else None
            part = _marked(sentences.take(numbers), wanted.fields, chosen[kept], shown)
            yield guessing.apply(part) if wanted.guesses else part
            count += len(numbers)
    log.info("Marked %s words in %s sentences.", f"{chosen.sum():,}", f"{count:,}")


def _marked(
    sentences: Sentences, fields: Sequence[Field], chosen: Bools, guesses: Annotation | None
) -> Sentences:
    """With the fields emptied, and a mark and any guess in the MISC of each chosen word."""
    nothing: list[str | None] = [None] * len(chosen)
    for field in fields:
        sentences = set_misc(field.write(sentences, nothing), field.confidence_key, nothing)
    sentences = set_misc(sentences, SELECTION_KEYS[0], pick([None, "Yes"], chosen.astype(int)))
    names = [label.replace("|", ";") for label in guesses.labels] if guesses else []
    shown = pick([*names, None], np.where(chosen, guesses.tags, -1)) if guesses else nothing
    return set_misc(sentences, SELECTION_KEYS[1], shown)

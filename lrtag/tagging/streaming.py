"""Applying taggers to a stream of sentences."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, repeat
from typing import Any

import numpy as np

from lrtag.data.arrays import run_numbers
from lrtag.data.corpus import UNKNOWN, Annotation, Corpus
from lrtag.data.fields import FEATS_FIELD, NOTHING, POS, WORD_COLUMNS, Field, with_unchecked
from lrtag.data.sentences import MISC, Sentences
from lrtag.formats import conllu, documents, text
from lrtag.formats.streams import Source, rereadable
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import Tagger, run_heads
from lrtag.runtime.progress import log
from lrtag.runtime.threads import forked_map, serial_blas
from lrtag.tagging.loading import read_model
from lrtag.tagging.steps import Step


def read_models(files: Sequence[Source], language: str | None) -> list[Pipeline]:
    models = [read_model(file, language) for file in files]
    if language and not any(
        hasattr(part, "languages") for model in models for part in model.components
    ):
        log.info("--lang has no effect: each of these models is for one language.")
    return models


def reader_for(model: Pipeline, tokenize: bool | None) -> text.Reader:
    if tokenize is False:
        return text.Reader().silent
    return model.tokenizer.reader("prose", always=bool(tokenize))


def _transposed(table: Mapping[str, str], word: str) -> str:
    """A listed word's partner. A word listed in lower case also matches with capitals."""
    if word in table:
        return table[word]
    partner = table.get(word.lower())
    if partner is None:
        return word
    return partner[0].upper() + partner[1:] if word[0].isupper() else partner


def _labels_given(sentences: Sentences, field: Field) -> Annotation:
    """The labels that the input has. Where "nothing" is a label, a sentence that has no other
    label counts as not annotated, and so does a word with neither UPOS nor FEATS."""
    given = Annotation.of_values(field.read(sentences))
    if not field.has_catch_all:
        return given
    is_empty, owners = given.tags_in([NOTHING]) == 0, run_numbers(sentences.offsets)
    is_gap = np.bincount(owners, given.known & ~is_empty)[owners] == 0
    if field == FEATS_FIELD and any(pos := POS.read(sentences)):
        is_gap |= is_empty & np.array([tag is None for tag in pos])
    return Annotation(given.labels, np.where(is_gap, UNKNOWN, given.tags))


@dataclass(frozen=True)
class Tagging:
    steps: Sequence[Step]
    confidence: bool = False
    transposition: Mapping[str, str] | None = None  # words to swap before tagging
    unchecked: bool = False  # mark the labels written as guesses

    @property
    def fields(self) -> list[Field]:
        """Those that it writes."""
        return [step.head.field for step in self.steps if step.writes]

    @property
    def tagsets(self) -> dict[Field, Sequence[str]]:
        """The labels of each field that has a fixed set of them."""
        heads = [step.head for step in self.steps]
        return {head.field: head.labels for head in heads if isinstance(head, Tagger)}

    def apply(self, sentences: Sentences) -> Sentences:
        corpus = Corpus.of_forms(sentences.forms, sentences.offsets)
        if self.transposition:
            corpus = corpus.mapped(partial(_transposed, self.transposition))
        corpus = replace(corpus, tags=self._known_before(sentences))
        guesses = run_heads([step.head for step in self.steps], corpus, 1, self.confidence)
        for field in self.fields:
            annotation, confidences = guesses[field]
            tagged = field.write(sentences, annotation.values())
            if confidences is not None:
                tagged = field.write_confidence(
                    tagged, np.where(annotation.known, confidences, np.nan)
                )
            if self.unchecked:
                marked = map(with_unchecked, tagged.columns[MISC], repeat(field.name))
                tagged = tagged.where(annotation.known, tagged.with_column(MISC, list(marked)))
            given = corpus.tags.get(field.name)
            sentences = sentences.where(~given.known, tagged) if given else tagged
        return sentences

    def _known_before(self, sentences: Sentences) -> dict[str, Annotation]:
        """The input's labels that stay, in the fields that some head takes into account."""
        own = {step.head.field for step in self.steps}
        # Unless it fills gaps, a head sees no column that it can do without. Otherwise a test
        # set's own UPOS would give its XPOS away.
        others = {
            field
            for step in self.steps
            for field in step.head.heeds
            if step.keeps or field in step.head.needs or field not in WORD_COLUMNS
        } - own
        kept = [step.head.field for step in self.steps if step.keeps]
        known = {
            f.name: _labels_given(sentences, f)
            for f in [*kept, *(f.with_guesses() for f in others)]
        }
        needs_pos = POS in others and any(step.head.needs for step in self.steps)
        if needs_pos and not known[POS.name].labels:
            raise documents.lacks_pos(sentences.file)
        return {name: given for name, given in known.items() if given.known.any()}

    def render(
        self, source: Source, reader: text.Reader, threads: int, shard: tuple[int, int] = (1, 1)
    ) -> Iterator[bytes]:
        """Shard (I, N) is the Ith of N consecutive stretches, cut between sentences."""
        if shard[1] == 1:
            yield from self._render(source, reader, threads, 0, math.inf)
            return
        with rereadable(source) as again:
            silent = reader.silent
            count = sum(1 for _ in documents.reading(again, silent).pieces)
            start, stop = (count * n / shard[1] for n in (shard[0] - 1, shard[0]))
            yield from self._render(again, reader, threads, start, stop)

    def _render(
        self, source: Source, reader: text.Reader, threads: int, start: float, stop: float
    ) -> Iterator[bytes]:
        """From `start` to `stop`, counted in pieces of the file and fractions of a piece."""
        pieces, parse = documents.reading(source, reader, self.fields[-1])

        def work(numbered: tuple[int, Any]) -> bytes:
            number, sentences = numbered[0], parse(numbered[1])
            first, end = (int(len(sentences) * min(max(at - number, 0), 1)) for at in (start, stop))
            if end - first < len(sentences):
                sentences = sentences.take(np.arange(first, end))
            return conllu.render(self.apply(sentences)).encode() if first < end else b""

        last = None if stop == math.inf else math.ceil(stop)
        with serial_blas():
            yield from forked_map(work, islice(enumerate(pieces), int(start), last), threads)

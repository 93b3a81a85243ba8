"""Applying taggers to a stream of sentences."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from lrtag.data.arrays import pick
from lrtag.data.corpus import Annotation, Corpus
from lrtag.data.fields import POS
from lrtag.data.sentences import Sentences
from lrtag.errors import UsageError
from lrtag.formats import conllu, documents, text
from lrtag.formats.streams import Source, rereadable
from lrtag.model.combination import Combination
from lrtag.model.tagger import Tagger, annotate, decode
from lrtag.papers.zennaki2016.elman import ElmanTagger
from lrtag.runtime.progress import log
from lrtag.runtime.threads import forked_map, serial_blas
from lrtag.tagging.loading import Pipeline


class Step(NamedTuple):
    tagger: Tagger
    fill: bool  # keep the labels that are already there


def steps_for(
    models: Sequence[Pipeline],
    weights: Sequence[float] = (),
    dev: Source | None = None,
    fill: bool = False,
) -> list[Step]:
    """A step for each field, with POS first because other taggers may take it as an input."""
    if weights and (len(weights) != len(models) or not all(0 < w < 1e30 for w in weights)):
        raise UsageError("Give one positive --weight for each -m, in the same order.")
    fields = sorted(dict.fromkeys(model.tagger.field for model in models), key=POS.__ne__)
    if dev and (weights or len(fields) == len(models)):
        raise UsageError("--dev fits the weights of several models for a field: give no --weight.")
    helpers = [model.pos_tagger for model in models if model.pos_tagger and POS not in fields]
    steps = [Step(helper, fill=True) for helper in helpers[:1]]
    held_out = dev and documents.load(dev, [*fields, POS])
    for field in fields:
        group = [number for number, model in enumerate(models) if model.tagger.field == field]
        members = [models[number].tagger for number in group]
        shares = [weights[number] for number in group] if weights else None
        tagger = Combination(members, shares) if len(members) > 1 else members[0]
        if held_out and isinstance(tagger, Combination):
            gold = held_out.labelled(field)
            if tagger.takes_pos and steps and steps[0].tagger.field == POS:
                pos = annotate(steps[0].tagger, gold.corpus)
                gold = replace(gold, corpus=replace(gold.corpus, pos=pos))
            elif tagger.takes_pos:
                gold = replace(gold, corpus=replace(gold.corpus, pos=held_out.pos_input()))
            tagger = tagger.fitted(gold)
            shown = " ".join(f"--weight {weight:.3g}" for weight in tagger.weights)
            log.info("Fitted for %s: %s", field.name, shown)
        steps.append(Step(tagger, fill))
    return steps


def read_models(files: Sequence[Source], language: str | None) -> list[Pipeline]:
    models = [Pipeline.read(file, language) for file in files]
    if language and not any(isinstance(model.tagger, ElmanTagger) for model in models):
        log.info("--lang has no effect: each of these models is for one language.")
    return models


def reader_for(model: Pipeline, tokenize: bool | None) -> text.Reader:
    if tokenize is False:
        return text.Reader(on_running_text=lambda file: None)
    return model.tokenizer.reader("prose" if tokenize else "apart", always=bool(tokenize))


def _transposed(table: Mapping[str, str], word: str) -> str:
    """A listed word's partner. A word listed in lower case also matches with capitals."""
    if word in table:
        return table[word]
    partner = table.get(word.lower())
    if partner is None:
        return word
    return partner[0].upper() + partner[1:] if word[0].isupper() else partner


@dataclass(frozen=True)
class Tagging:
    steps: Sequence[Step]
    confidence: bool = False
    transposition: Mapping[str, str] | None = None  # words to swap before tagging

    def apply(self, sentences: Sentences) -> Sentences:
        corpus = Corpus.of_forms(sentences.forms, sentences.offsets)
        if self.transposition:
            corpus = corpus.mapped(partial(_transposed, self.transposition))
        for tagger, fill in self.steps:
            wanted = None
            if fill:
                wanted = np.array([label is None for label in tagger.field.read(sentences)])
                if not wanted.any():
                    continue
            if tagger.takes_pos:
                corpus = replace(corpus, pos=Annotation.of_values(POS.read(sentences)))
                if not (corpus.pos and corpus.pos.labels):
                    raise documents.lacks_pos(sentences.file)
            if self.confidence:
                tags, confidences = decode(tagger, corpus)
                tagged = tagger.field.write(sentences, pick(tagger.labels, tags))
                tagged = tagger.field.write_confidence(tagged, confidences)
            else:
                tagged = tagger.field.write(sentences, annotate(tagger, corpus).values())
            sentences = tagged if wanted is None else sentences.where(wanted, tagged)
        return sentences

    def render(
        self, source: Source, reader: text.Reader, threads: int, shard: tuple[int, int] = (1, 1)
    ) -> Iterator[bytes]:
        """Shard (I, N) is the Ith of N consecutive stretches, cut between sentences."""
        if shard[1] == 1:
            yield from self._render(source, reader, threads, 0, math.inf)
            return
        with rereadable(source) as again:
            silent = reader._replace(on_running_text=lambda file: None)
            count = sum(1 for _ in documents.reading(again, silent).pieces)
            start, stop = (count * n / shard[1] for n in (shard[0] - 1, shard[0]))
            yield from self._render(again, reader, threads, start, stop)

    def _render(
        self, source: Source, reader: text.Reader, threads: int, start: float, stop: float
    ) -> Iterator[bytes]:
        """From `start` to `stop`, counted in pieces of the file and fractions of a piece."""
        pieces, parse = documents.reading(source, reader, self.steps[-1].tagger.field)

        def work(numbered: tuple[int, Any]) -> bytes:
            number, sentences = numbered[0], parse(numbered[1])
            first, end = (int(len(sentences) * min(max(at - number, 0), 1)) for at in (start, stop))
            if end - first < len(sentences):
                sentences = sentences.take(np.arange(first, end))
            return conllu.render(self.apply(sentences)).encode() if first < end else b""

        last = None if stop == math.inf else math.ceil(stop)
        with serial_blas():
            yield from forked_map(work, islice(enumerate(pieces), int(start), last), threads)

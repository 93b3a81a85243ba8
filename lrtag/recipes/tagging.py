"""Applying taggers to a stream of sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from lrtag.arrays import pick
from lrtag.corpus import Corpus
from lrtag.errors import UsageError
from lrtag.formats import conllu
from lrtag.sentences import Job, Sentences
from lrtag.taggers.base import Tagger, decode
from lrtag.taggers.combination import Combination
from lrtag.threads import forked_map, serial_blas


def one_per_field(taggers: Sequence[Tagger], weights: Sequence[float] = ()) -> list[Tagger]:
    """The taggers, with those that share a field combined."""
    if weights and (len(weights) != len(taggers) or not all(0 < w < 1e30 for w in weights)):
        raise UsageError("Give one positive --weight for each -m, in the same order.")
    groups: dict[str, list[int]] = {}
    for number, tagger in enumerate(taggers):
        groups.setdefault(tagger.field.name, []).append(number)
    return [
        Combination([taggers[n] for n in group], [weights[n] for n in group] if weights else None)
        if len(group) > 1
        else taggers[group[0]]
        for group in groups.values()
    ]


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
    taggers: Sequence[Tagger]
    fill: bool = False  # keep the labels that are already there
    confidence: bool = False
    transposition: Mapping[str, str] | None = None  # words to swap before tagging

    def apply(self, sentences: Sentences) -> Sentences:
        corpus = Corpus.of_forms(sentences.forms, sentences.offsets)
        if self.transposition:
            corpus = corpus.mapped(partial(_transposed, self.transposition))
        for tagger in self.taggers:
            tags, confidences = decode(tagger, corpus)
            wanted = None
            if self.fill:
                wanted = np.array([label is None for label in tagger.field.read(sentences)])
            tagged = tagger.field.write(sentences, pick(tagger.labels, tags))
            if self.confidence:
                tagged = tagger.field.write_confidence(tagged, confidences)
            sentences = tagged if wanted is None else sentences.where(wanted, tagged)
        return sentences

    def render(self, jobs: Iterable[Job], threads: int) -> Iterator[bytes]:
        with serial_blas():
            yield from forked_map(self._render, jobs, threads)

    def _render(self, job: Job) -> bytes:
        return conllu.render(self.apply(job())).encode()

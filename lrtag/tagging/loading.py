"""From a model file to a tagger of the right kind, with all that goes with it."""

from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Self

from lrtag.data.corpus import Corpus
from lrtag.errors import DataError, quoted
from lrtag.formats import model_file
from lrtag.formats.documents import Document
from lrtag.formats.model_file import Stored
from lrtag.formats.streams import Source
from lrtag.model.tagger import StorableTagger, annotate
from lrtag.papers.zennaki2016.elman import ElmanTagger
from lrtag.segment.tokenizer import Tokenizer

# Imported on use: only some kinds need numba.
_CLASSES = {
    "bilstm": ("model.network", "BilstmTagger"),
    "elman": ("papers.zennaki2016.elman", "ElmanTagger"),
    "lample": ("papers.magistry2018.lample", "LampleTagger"),
    "maxent": ("papers.magistry2018.maxent", "MaxentTagger"),
    "tnt": ("papers.zennaki2016.tnt", "TntTagger"),
}


@dataclass(frozen=True)
class Pipeline:
    """What one model file holds."""

    tagger: StorableTagger
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    pos_tagger: StorableTagger | None = None  # supplies the POS tags that `tagger` takes

    def for_language(self, language: str | None) -> Self:
        if isinstance(self.tagger, ElmanTagger):
            return replace(self, tagger=self.tagger.for_language(language))
        return self

    def with_pos(self, corpus: Corpus, threads: int = 1) -> Corpus:
        """The text with the POS tags that the model supplies for itself, if it does."""
        if not self.pos_tagger:
            return corpus
        return replace(corpus, pos=annotate(self.pos_tagger, corpus, threads))

    def prepared(self, document: Document) -> Corpus:
        """The document's words, with any input that the tagger needs."""
        if self.tagger.takes_pos and not self.pos_tagger:
            return replace(document.corpus, pos=document.pos_input())
        return self.with_pos(document.corpus)

    def stored(self) -> Stored:
        stored = self.tagger.stored().including("tokenizer", self.tokenizer.stored())
        return (
            stored.including("pos_tagger", self.pos_tagger.stored()) if self.pos_tagger else stored
        )

    @classmethod
    def restore(cls, stored: Stored, file: str) -> Self:
        with model_file.damage_reported(file):
            tagger, has_pos = _tagger(stored, file), "pos_tagger" in stored.header
            pos_tagger = _tagger(stored.part("pos_tagger"), file) if has_pos else None
            return cls(tagger, Tokenizer.restore(stored.part("tokenizer")), pos_tagger)

    @classmethod
    def read(cls, source: Source, language: str | None = None) -> Self:
        return cls.restore(model_file.read(source), source.name).for_language(language)


def _tagger(stored: Stored, file: str) -> StorableTagger:
    if stored.kind not in _CLASSES:
        raise DataError(
            f"this model is of kind {quoted(stored.kind)}, which is not a tagger.", file
        )
    module, name = _CLASSES[stored.kind]
    tagger: StorableTagger = getattr(import_module(f"lrtag.{module}"), name).restore(stored)
    # Arrays that do not fit together show now, and not halfway through the output.
    if tagger.predict(Corpus.of_sentences([["a"]])).probabilities.size != len(tagger.labels):
        raise ValueError("labels and weights differ in number")
    model_file.cells([tagger.field.name, *model_file.cells(tagger.labels)])
    return tagger

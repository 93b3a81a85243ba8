"""From a model file to a tagger of the right kind."""

from importlib import import_module

from lrtag.corpus import Corpus
from lrtag.errors import DataError, quoted
from lrtag.formats import model_file
from lrtag.formats.model_file import Stored
from lrtag.formats.streams import Source
from lrtag.taggers.base import StorableTagger

# Imported on use: only some kinds need numba.
_CLASSES = {
    "bilstm": "BilstmTagger",
    "lample": "LampleTagger",
    "maxent": "MaxentTagger",
    "tnt": "TntTagger",
}


def restore_tagger(stored: Stored, file: str) -> StorableTagger:
    with model_file.damage_reported(file):
        if stored.kind not in _CLASSES:
            message = f"this model is of kind {quoted(stored.kind)}, which is not a tagger."
            raise DataError(message, file)
        module = import_module(f"lrtag.taggers.{stored.kind}")
        tagger: StorableTagger = getattr(module, _CLASSES[stored.kind]).restore(stored)
        # Arrays that do not fit together show now, and not halfway through the output.
        if tagger.predict(Corpus.of_sentences([["a"]])).probabilities.size != len(tagger.labels):
            raise ValueError("labels and weights differ in number")
        if any(not label or set(label) & set("\t\n") for label in tagger.labels):
            raise ValueError("a label would break the output")
        return tagger


def load_tagger(source: Source) -> StorableTagger:
    return restore_tagger(model_file.read(source), source.name)

"""From a model file to a model that can tag."""

from dataclasses import replace
from importlib import import_module

from lrtag.data.corpus import Corpus
from lrtag.errors import DataError, quoted
from lrtag.features.embedder import Embedder
from lrtag.features.extra_inputs import ExtraInputs
from lrtag.formats import model_file
from lrtag.formats.model_file import Stored, cells
from lrtag.formats.streams import Source
from lrtag.model import pipeline
from lrtag.model.backbone import Backbone
from lrtag.model.migration import upgraded
from lrtag.model.network import Network
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import Component, Tagger
from lrtag.segment.tokenizer import Tokenizer

# Each kind of component, imported on use: only some of them need numba.
_CLASSES = {
    "bilstm": ("model.network", "Network"),
    "elman": ("papers.zennaki2016.elman", "ElmanTagger"),
    "glosser": ("model.glosses.glosser", "Glosser"),
    "lample": ("papers.magistry2018.lample", "LampleTagger"),
    "lemmatizer": ("model.lemmas.lemmatizer", "Lemmatizer"),
    "maxent": ("papers.magistry2018.maxent", "MaxentTagger"),
    "tnt": ("papers.zennaki2016.tnt", "TntTagger"),
}


def read_stored(source: Source) -> Stored:
    """A tagger's file, in the present format whatever its own version."""
    return stored_tagger(source.read(), source.name)


def stored_tagger(data: bytes, file: str) -> Stored:
    with model_file.damage_reported(file):
        stored = upgraded(model_file.loads(data, file))
    if stored.kind != pipeline.KIND:
        message = f"this model is of kind {quoted(stored.kind)}, which is not a tagger."
        raise DataError(message, file)
    return stored


def read_model(source: Source, language: str | None = None) -> Pipeline:
    """`language` chooses among those of a model from `train-rnn`."""
    return restore(read_stored(source), source.name).for_language(language)


def restore(stored: Stored, file: str) -> Pipeline:
    with model_file.damage_reported(file):
        header = stored.header
        parts = [_component(stored.part(f"component{n}")) for n in range(header["components"])]
        known = {head.field.name: head.field for part in parts for head in part.heads}
        fields, fills = (tuple(known[n] for n in cells(header[key])) for key in ("fields", "fills"))
        model = Pipeline(parts, fields, Tokenizer.restore(stored.part("tokenizer")), fills)
        if not fields:
            raise ValueError("the model has no field")
        if "pretrained" not in header:
            return model
        shared = [part.backbone.embedder for part in parts if isinstance(part, Network)]
        embedder = shared[0] if shared else Embedder.restore(stored.part("vectors"))
        embedder = replace(embedder, extra=ExtraInputs())
        return replace(model, pretrained=Backbone.restore(stored.part("pretrained"), embedder))


def _component(stored: Stored) -> Component:
    module, name = _CLASSES[stored.kind]
    component: Component = getattr(import_module(f"lrtag.{module}"), name).restore(stored)
    # Arrays that do not fit together show now, and not halfway through the output.
    word = Corpus.of_sentences([["a"]])
    for head in component.heads:
        cells([head.field.name, *cells(head.guess(word, confidence=True).annotation.labels)])
        if isinstance(head, Tagger) and head.predict(word).probabilities.size != len(head.labels):
            raise ValueError("labels and weights differ in number")
    return component

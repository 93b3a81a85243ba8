"""What a file holds."""

import re
from typing import Any

from lrtag.formats import cooc, model_file, npy
from lrtag.formats.model_file import Stored
from lrtag.formats.registry import Start
from lrtag.formats.streams import Source, suffix_of
from lrtag.model import pipeline
from lrtag.model.migration import upgraded
from lrtag.papers.magistry2018.morph_splitter import Segmenter
from lrtag.segment.tokenizer import Tokenizer
from lrtag.workbench.inventory import inventory

_HIDDEN = ("backbone", "conventions", "crc32", "edits", "fills", "network", "pretrained")


def describe(source: Source) -> dict[str, Any]:
    # A model's header is JSON, after its length.
    start = Start(source).data
    is_stored = b'{"' in start[:10] or start.startswith(npy.MAGIC)
    if not (is_stored or suffix_of(source.path) in (".lrtag", ".npy")):
        return inventory(source)
    data = source.read()
    if data.startswith(b'{"kind": "morfessor"'):
        return {"kind": "morfessor", "words": len(Segmenter.loads(data, source.name))}
    if not data.startswith(npy.MAGIC):
        model = model_file.loads(data, source.name)
        with model_file.damage_reported(source.name):
            model = upgraded(model)
            header = _of_tagger(model) if model.kind == pipeline.KIND else model.header
            return {"kind": model.kind, **_summary(header), "bytes": len(data)}
    array = npy.loads(data, source.name)
    if cooc.is_code(array):
        code = cooc.from_array(array, source.name)
        words = {language: len(words) for language, words in code.vocabularies.items()}
        return {"kind": "co-occurrence code", "tuples": code.tuples, "words": words}
    if "vector" not in (array.dtype.names or ()):
        return {"kind": "array", "dtype": str(array.dtype), "shape": list(array.shape)}
    vectors = npy.vectors_from_array(array, source.name)
    size = {"words": len(vectors.words), "dim": vectors.dim}
    return {"kind": "vectors", **size, "first_words": vectors.words[:10]}


def _of_tagger(model: Stored) -> dict[str, Any]:
    """The facts of its main head come first; those of its other heads follow, by field."""
    header, heads = dict(model.header), {}
    for number in range(header.pop("components")):
        part = header.pop(f"component{number}")
        outputs = [part.pop(f"output{n}") for n in range(len(part.get("fields", ())))]
        for name, output in zip(part.pop("fields", ()), outputs, strict=True):
            heads[name] = {"field": name, "labels": output["labels"], **part}
            heads[name]["temperature"] = output["temperature"]
            part = {"kind": part["kind"]}
        if not outputs:
            heads[part["field"]] = part
    tokenizer = Tokenizer.restore(model.part("tokenizer"))
    header["tokenizer"] = tokenizer.summary()
    if contractions := tokenizer.contractions:
        header["contractions"] = contractions
    main = heads.pop(header["fields"][0])
    header.pop("kind", None)
    return {**main, **header, **{f"{name}_tagger": head for name, head in heads.items()}}


def _summary(header: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _summary(value) if isinstance(value, dict) else value
        for key, value in header.items()
        if key not in _HIDDEN and not re.fullmatch(r"(code|ranker)\d+", key)
    }

"""What a model or a .npy file holds."""

import re
from typing import Any

from lrtag.formats import cooc, model_file, npy
from lrtag.formats.streams import Source
from lrtag.papers.magistry2018.morph_splitter import Segmenter


def describe(source: Source) -> dict[str, Any]:
    data = source.read()
    if data.startswith(b'{"kind": "morfessor"'):
        return {"kind": "morfessor", "words": len(Segmenter.loads(data, source.name))}
    if not data.startswith(npy.MAGIC):
        model = model_file.loads(data, source.name)
        with model_file.damage_reported(source.name):
            return {"kind": model.kind, **_summary(model.header), "bytes": len(data)}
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


def _summary(header: dict[str, Any]) -> dict[str, Any]:
    facts = {
        key: _summary(value) if isinstance(value, dict) else value
        for key, value in header.items()
        if key not in ("crc32", "network", "tokenizer") and not re.fullmatch(r"code\d+", key)
    }
    if contractions := header.get("tokenizer", {}).get("words"):
        facts["contractions"] = sorted(contractions)
    return facts

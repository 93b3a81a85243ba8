"""What a model or a .npy file holds."""

from typing import Any

from lrtag.formats import model_file, npy
from lrtag.formats.streams import Source
from lrtag.text.segmenter import Segmenter


def describe(source: Source) -> dict[str, Any]:
    data = source.read()
    if data.startswith(b'{"kind": "morfessor"'):
        return {"kind": "morfessor", "words": len(Segmenter.loads(data, source.name))}
    if not data.startswith(npy.MAGIC):
        model = model_file.loads(data, source.name)
        hidden = ("crc32", "network")
        facts = {key: value for key, value in model.header.items() if key not in hidden}
        return {"kind": model.kind, **facts, "bytes": len(data)}
    array = npy.loads(data, source.name)
    if "vector" not in (array.dtype.names or ()):
        return {"kind": "array", "dtype": str(array.dtype), "shape": list(array.shape)}
    vectors = npy.vectors_from_array(array, source.name)
    size = {"words": len(vectors.words), "dim": vectors.dim}
    return {"kind": "vectors", **size, "first_words": vectors.words[:10]}

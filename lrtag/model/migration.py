"""Model files of earlier format versions, rearranged into the present one."""

from lrtag.formats.model_file import Stored
from lrtag.model import pipeline

_TAGGERS_OF_VERSION_1 = {"bilstm", "elman", "lample", "maxent", "tnt"}
_FILE_KEYS = ("inputs", "settings", "lrtag", "format")


def upgraded(stored: Stored) -> Stored:
    """Only taggers have changed since version 1."""
    if stored.header["format"] == 1 and stored.kind in _TAGGERS_OF_VERSION_1:
        return _from_version_1(stored)
    return stored


def _from_version_1(old: Stored) -> Stored:
    """The file was one tagger, which held its tokeniser and any POS tagger that it needed."""
    helpers = [old.part("pos_tagger")] if "pos_tagger" in old.header else []
    taggers = [*helpers, _without(old, "tokenizer", "pos_tagger", "crc32", *_FILE_KEYS)]
    header = {key: old.header[key] for key in _FILE_KEYS if key in old.header}
    header |= {
        "fields": [old.header["field"]],
        "fills": [helper.header["field"] for helper in helpers],
        "components": len(taggers),
    }
    new = Stored(pipeline.KIND, header).including("tokenizer", old.part("tokenizer"))
    for number, tagger in enumerate(taggers):
        component = _network(tagger) if tagger.kind == "bilstm" else tagger
        new = new.including(f"component{number}", component)
    return new


def _network(old: Stored) -> Stored:
    """The network had one output layer, over plain labels."""
    header, arrays = old.header, old.arrays
    output = Stored(
        "output",
        {key: header[key] for key in ("labels", "temperature")}
        | {"bundles": False, "parts_by_pos": {}},
        {"weights": arrays["output_weights"], "bias": arrays["output_bias"]},
    )
    backbone = {"features": arrays["features"], **old.part("network").arrays}
    return (
        Stored("bilstm", {"fields": [header["field"]]})
        .including("output0", output)
        .including("vectors", old.part("vectors"))
        .including("backbone", Stored("backbone", {}, backbone))
    )


def _without(stored: Stored, *names: str) -> Stored:
    header = {key: value for key, value in stored.header.items() if key not in names}
    arrays = {key: a for key, a in stored.arrays.items() if key.partition(".")[0] not in names}
    return Stored(stored.kind, header, arrays)

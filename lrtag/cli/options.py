"""The arguments and options that several commands share."""

import re
from typing import Annotated

from typer import Argument, Option

from lrtag.cli.files import CORPUS, MODEL, REPORT, STORED, VECTORS
from lrtag.errors import UsageError, quoted
from lrtag.formats.streams import Source
from lrtag.runtime import threads
from lrtag.runtime.run import Device

_UNITS = {"": 1, "k": 1000, "m": 1_000_000}


def _threads(given: int) -> int:
    return given or threads.granted()


def sizes_in(text: str | None, least: int = 1) -> list[int]:
    """Numbers of words such as 500, 2k and 1.5M, in rising order."""
    sizes = set()
    for item in listed(text or ""):
        found = re.fullmatch(r"([1-9][0-9]{0,11}|0)(\.[0-9]+(?=[km]))?([km]?)", item.lower())
        size = round(float(found[1] + (found[2] or "")) * _UNITS[found[3]]) if found else -1
        if size < least:
            raise UsageError(f"{quoted(item)} is not a number of words, such as 500, 2k or 1M.")
        sizes.add(size)
    return sorted(sizes)


def listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


Input = Annotated[Source, Argument(metavar="[INPUT]", help="CoNLL-U or text; - is standard input.")]
OUTPUT = Option("--output", "-o", metavar="FILE", help="Where to write; - is standard output.")
CorpusPath = Annotated[str, OUTPUT, CORPUS]
ReportPath = Annotated[str, OUTPUT, REPORT]
VectorsPath = Annotated[str, OUTPUT, VECTORS]
ModelOutput = Annotated[
    str, Option("--output", "-o", metavar="MODEL", help="The model to write."), MODEL
]
FieldName = Annotated[
    str, Option("--field", metavar="FIELD", help="upos, xpos, feats, lemma, or a MISC key.")
]
Seed = Annotated[int, Option(min=0, metavar="N", help="Seed for random choices.")]
Threads = Annotated[
    int,
    Option(
        min=0, max=1024, metavar="N", callback=_threads, help="0 uses all that the job was granted."
    ),
]
SAVE = Option("--save", metavar="MODEL", help="Save the model here.")
SaveModel = Annotated[str | None, SAVE, MODEL]
SavedModel = Annotated[
    Source | None,
    Option("--model", "-m", metavar="MODEL", help="Use this model, and train none."),
    STORED,
]
SkipLong = Annotated[
    bool, Option("--skip-long", help="Leave pairs with a side of over 2,000 words unlinked.")
]
ClosedClasses = Annotated[
    str, Option(metavar="TAGS", help="The tags of function words, for the paper's cues.")
]
Json = Annotated[bool, Option("--json", help="Write JSON, for scripts.")]
GoldFiles = Annotated[
    list[Source] | None,
    Option(
        "--gold", metavar="FILE", help="Annotated CoNLL-U or a table, whole or in part. Repeatable."
    ),
]
RawFiles = Annotated[
    list[Source] | None,
    Option("--raw", metavar="FILE", help="Text without annotation. Repeatable."),
]
VectorFile = Annotated[
    Source | None, Option("--vectors", metavar="FILE", help="Word vectors, as .npy or .vec.")
]
LexiconFile = Annotated[
    Source | None,
    Option("--lexicon", metavar="FILE", help="A list of words and their possible labels."),
]
Language = Annotated[
    str | None,
    Option("--lang", metavar="NAME", help="The text's language, for a model from train-rnn."),
]
DeviceName = Annotated[Device, Option("--device", help="auto takes a GPU only for an --encoder.")]

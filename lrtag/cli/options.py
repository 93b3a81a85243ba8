"""The arguments and options that several commands share."""

import re
from typing import Annotated

from typer import Argument, Option

from lrtag.cli import messages
from lrtag.data.choices import Device
from lrtag.errors import UsageError, quoted
from lrtag.runtime import threads

_UNITS = {"": 1, "k": 1000, "m": 1_000_000}


def _threads(given: int) -> int:
    return given or threads.granted()


def _device(name: str) -> str:
    threads.device = name
    return name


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


Input = Annotated[str, Argument(metavar="[INPUT]", help="CoNLL-U or text; - is standard input.")]
Output = Annotated[
    str, Option("--output", "-o", metavar="FILE", help="Where to write; - is standard output.")
]
ModelOutput = Annotated[str, Option("--output", "-o", metavar="MODEL", help="The model to write.")]
FieldName = Annotated[
    str, Option("--field", metavar="FIELD", help="upos, xpos, feats, or a MISC key.")
]
Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of all text that is read.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="Seed for random choices.")]
Threads = Annotated[
    int,
    Option(
        min=0, max=1024, metavar="N", callback=_threads, help="0 uses all that the job was granted."
    ),
]
Quiet = Annotated[
    bool,
    Option("--quiet", "-q", callback=messages.set_quiet, help="Report only warnings and errors."),
]
SaveModel = Annotated[str | None, Option("--save", metavar="MODEL", help="Save the model here.")]
SavedModel = Annotated[
    str | None, Option("--model", "-m", metavar="MODEL", help="Use this model, and train none.")
]
SkipLong = Annotated[
    bool, Option("--skip-long", help="Leave pairs with a side of over 2,000 words unlinked.")
]
ClosedClasses = Annotated[
    str, Option(metavar="TAGS", help="The tags of function words, for the paper's cues.")
]
Json = Annotated[bool, Option("--json", help="Write JSON, for scripts.")]
GoldFiles = Annotated[
    list[str] | None,
    Option(
        "--gold", metavar="FILE", help="Annotated CoNLL-U or a table, whole or in part. Repeatable."
    ),
]
RawFiles = Annotated[
    list[str] | None, Option("--raw", metavar="FILE", help="Text without annotation. Repeatable.")
]
VectorFile = Annotated[
    str | None, Option("--vectors", metavar="FILE", help="Word vectors, as .npy or .vec.")
]
LexiconFile = Annotated[
    str | None,
    Option("--lexicon", metavar="FILE", help="A list of words and their possible labels."),
]
Language = Annotated[
    str | None,
    Option("--lang", metavar="NAME", help="The text's language, for a model from train-rnn."),
]
DeviceName = Annotated[
    Device, Option("--device", callback=_device, help="auto takes a GPU only for an --encoder.")
]

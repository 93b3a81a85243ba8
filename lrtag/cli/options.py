"""The arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from lrtag import threads
from lrtag.cli import messages


def _threads(given: int) -> int:
    return given or threads.granted()


def listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


Input = Annotated[
    str, Argument(metavar="[INPUT]", help="CoNLL-U or tokenised text; - is standard input.")
]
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

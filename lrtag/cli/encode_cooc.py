from typing import Annotated

from typer import Argument

from lrtag.cli.files import (
    Writes,
)
from lrtag.cli.options import (
    OUTPUT,
    Threads,
)
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log


def command(
    texts: Annotated[
        dict[str, Source],
        Argument(metavar="LANG=FILE...", help="Each language's text or CoNLL-U, the source first."),
    ],
    output: Annotated[str, OUTPUT, Writes("the code", [".npy"], is_binary=True)] = "-",
    threads: Threads = 0,
) -> None:
    """Encode each word by the sentences of a parallel corpus in which it occurs.

    \b
    Example:
      lrtag encode-cooc en=nt.en.conllu wo=nt.wo.txt fr=nt.fr.txt -o cooc.npy
    """
    from lrtag.formats import npy, streams
    from lrtag.papers.zennaki2016.stages import encode_files

    with streams.output(output) as stream:
        code = encode_files(texts)
        stream.write(npy.dumps(code.to_array()))
    sizes = ", ".join(f"{name} {len(words):,}" for name, words in code.vocabularies.items())
    log.info("Encoded %s sentence tuples. Words: %s.", f"{code.tuples:,}", sizes)

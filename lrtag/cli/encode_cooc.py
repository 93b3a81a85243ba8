from typing import Annotated

from typer import Argument

from lrtag.cli.models import refuse_terminal
from lrtag.cli.options import Encoding, Output, Quiet, Threads
from lrtag.errors import UsageError, quoted
from lrtag.runtime.progress import log


def command(
    texts: Annotated[
        list[str],
        Argument(metavar="LANG=FILE...", help="Each language's text or CoNLL-U, the source first."),
    ],
    output: Output = "-",
    encoding: Encoding = "utf-8",
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Encode each word by the sentences of a parallel corpus in which it occurs.

    \b
    Example:
      lrtag encode-cooc en=nt.en.conllu wo=nt.wo.txt fr=nt.fr.txt -o cooc.npy
    """
    from lrtag.formats import npy, streams
    from lrtag.papers.zennaki2016.stages import encode_files

    paths: dict[str, str] = {}
    for text in texts:
        language, _, path = text.partition("=")
        if not (language and path) or language in paths:
            raise UsageError(f"{quoted(text)}: name each language once, as in wo=nt.wo.txt.")
        paths[language] = path
    refuse_terminal(output)
    with streams.output(output) as stream:
        files = streams.sources(paths.values(), encoding)
        code = encode_files(dict(zip(paths, files, strict=True)))
        stream.write(npy.dumps(code.to_array()))
    sizes = ", ".join(f"{name} {len(words):,}" for name, words in code.vocabularies.items())
    log.info("Encoded %s sentence tuples. Words: %s.", f"{code.tuples:,}", sizes)

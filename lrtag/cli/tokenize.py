from typing import Annotated

from typer import Argument, Option

from lrtag.cli.files import STDIN, STORED, ToFormat, corpus_output
from lrtag.cli.options import CorpusPath, Threads
from lrtag.formats.streams import Source


def command(
    text: Annotated[Source, Argument(metavar="[INPUT]", help="Running text.")] = STDIN,
    output: CorpusPath = "-",
    model: Annotated[
        Source | None,
        Option("--model", "-m", metavar="MODEL", help="Follow the conventions of a model's gold."),
        STORED,
    ] = None,
    keep_lines: Annotated[
        bool, Option("--keep-lines", help="A sentence for each line, as parallel text needs.")
    ] = False,
    to: ToFormat = None,
    threads: Threads = 0,
) -> None:
    """Split running text into sentences and words.

    \b
    Examples:
      lrtag tokenize story.txt -m my.lrtag > story.conllu
      lrtag tokenize nt.wo.txt --keep-lines --to text > nt.wo.tok
    """
    from lrtag.formats import streams
    from lrtag.segment.files import tokenize_file

    target = corpus_output(output, to)
    as_text = target.format().name == "text"
    pieces = tokenize_file(text, model, keep_lines, as_text, threads)
    if as_text:
        streams.write_text(output, pieces)
    else:
        target.write_conllu(pieces)

from typing import Annotated, Literal

from typer import Argument, Option

from lrtag.cli.options import Encoding, Output, Quiet, Threads


def command(
    text: Annotated[str, Argument(metavar="[INPUT]", help="Running text.")] = "-",
    output: Output = "-",
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="Follow the conventions of a model's gold."),
    ] = None,
    keep_lines: Annotated[
        bool, Option("--keep-lines", help="A sentence for each line, as parallel text needs.")
    ] = False,
    to: Annotated[Literal["conllu", "text"], Option(help="The format to write.")] = "conllu",
    encoding: Encoding = "utf-8",
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Split running text into sentences and words.

    \b
    Examples:
      lrtag tokenize story.txt -m my.lrtag > story.conllu
      lrtag tokenize nt.wo.txt --keep-lines --to text > nt.wo.tok
    """
    from lrtag.formats import streams
    from lrtag.segment.files import tokenize_file

    streams.one_stdin([text, model])
    files = streams.Source(text, encoding), streams.optional_source(model)
    streams.write_text(output, tokenize_file(*files, keep_lines, to == "text", threads))

from typing import Annotated, Literal

from typer import Argument, Option

from lrtag.cli.options import Encoding, Output, Quiet, SkipLong, Threads, listed
from lrtag.data.choices import Symmetrization


def command(
    source: Annotated[str, Argument(metavar="SRC", help="Annotated CoNLL-U.")],
    target: Annotated[str, Argument(metavar="TGT", help="Its translation, text or CoNLL-U.")] = "-",
    align: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="A3 or Pharaoh links. Repeat for two directions or for parts."),
    ] = None,
    method: Annotated[
        Literal["simple", "weighted"],
        Option(help="The paper's rule, or votes weighted by link and word type."),
    ] = "simple",
    field: Annotated[
        list[str] | None,
        Option("--field", metavar="FIELD", help="Carry this, not UPOS and Supersense. Repeatable."),
    ] = None,
    symmetrize: Annotated[
        Symmetrization, Option(help="For two --align files, posterior means grow-diag-final-and.")
    ] = "posterior",
    skip_long: SkipLong = False,
    output: Output = "-",
    encoding: Encoding = "utf-8",
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Carry annotation over to a translation. Without --align, the words are aligned first.

    \b
    Example:
      lrtag project --align giza.A3 en.conllu wo.txt > wo.conllu
    """
    from lrtag.alignment.projecting import Projecting, project_files
    from lrtag.data.fields import Field
    from lrtag.formats.streams import sources, write_text

    annotated, translation, *links = sources([source, target, *(align or [])], encoding)
    fields = [Field.named(name) for names in field or [] for name in listed(names)]
    settings = Projecting(fields, method, symmetrize, skip_long, threads)
    write_text(output, project_files(annotated, translation, links, settings))

from functools import partial
from typing import Annotated, Literal

from typer import Argument, Option

from lrtag.cli.files import (
    STDIN,
    STORED,
    Heads,
    ToFormat,
    WriteChoices,
    corpus_output,
)
from lrtag.cli.messages import new_run
from lrtag.cli.options import (
    CorpusPath,
    SkipLong,
    Threads,
    listed,
)
from lrtag.data.choices import Symmetrization
from lrtag.formats.streams import Source


def command(
    source: Annotated[Source, Argument(metavar="SRC", help="Annotated CoNLL-U.")],
    target: Annotated[
        Source, Argument(metavar="TGT", help="Its translation, text or CoNLL-U.")
    ] = STDIN,
    align: Annotated[
        list[Source] | None,
        Option(metavar="FILE", help="A3 or Pharaoh links. Repeat for two directions or for parts."),
    ] = None,
    model: Annotated[
        Source | None,
        Option("--model", "-m", metavar="MODEL", help="Split TGT into words as this tagger does."),
        STORED,
    ] = None,
    source_model: Annotated[
        Source | None, Option(metavar="MODEL", help="Tags SRC where it has no labels."), STORED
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
    output: CorpusPath = "-",
    to: ToFormat = None,
    heads: Heads = False,
    write: WriteChoices = None,
    threads: Threads = 0,
) -> None:
    """Carry annotation over to a translation. Without --align, the words are aligned first.

    \b
    Example:
      lrtag project --align giza.A3 en.conllu wo.txt > wo.conllu
    """
    from lrtag.alignment.projecting import DEFAULT_FIELDS, Projecting, project_files
    from lrtag.data.fields import Field
    from lrtag.segment.files import read_tokenizer

    fields = [Field.named(name) for names in field or [] for name in listed(names)]
    tokenizer = read_tokenizer(model) if model else None
    run, load = new_run(threads=threads), None
    if source_model:
        from lrtag.tagging.sources import load_source

        load = partial(load_source, model=source_model, threads=run.threads)
    settings = Projecting(fields, method, symmetrize, skip_long, run, tokenizer, load)
    corpus_output(output, to, heads, write).about(fields=fields or DEFAULT_FIELDS).write_conllu(
        project_files(source, target, align or [], settings)
    )

from typing import Annotated

from typer import Argument, Option

from lrtag.cli.options import Encoding, Language, Output, Quiet, Seed, Threads


def command(
    words: Annotated[int, Option(min=1, metavar="N", help="How many words to mark.")],
    pool: Annotated[str, Argument(metavar="POOL", help="The text to choose from.")] = "-",
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="Ask where this tagger is most in doubt."),
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="FILE", help="Words annotated already. Repeatable.")
    ] = None,
    sentences: Annotated[bool, Option("--sentences", help="Mark whole sentences.")] = False,
    field: Annotated[
        str | None, Option("--field", metavar="FIELD", help="By default the model's, or upos.")
    ] = None,
    lang: Language = None,
    output: Output = "-",
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Mark the words most worth annotating, and write the sentences that hold them.

    \b
    Example:
      lrtag select -m my.lrtag --exclude round1.conllu raw.txt --words 200 > round2.conllu
    """
    from lrtag.data.fields import POS, Field
    from lrtag.formats.streams import Source, one_stdin, sources, write_text
    from lrtag.tagging.loading import Pipeline
    from lrtag.workbench.selection import Selecting, select_file

    one_stdin([pool, model, *(exclude or [])])
    source, *excluded = sources([pool, *(exclude or [])], encoding)
    loaded = Pipeline.read(Source(model), lang) if model else None
    wanted = Field.named(field) if field else loaded.tagger.field if loaded else POS
    how = Selecting(wanted, words, sentences, seed, threads)
    write_text(output, select_file(source, loaded, excluded, how))

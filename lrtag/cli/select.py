from typing import Annotated

from typer import Argument, Option

from lrtag.cli.files import (
    STDIN,
    STORED,
    Heads,
    ToFormat,
    WriteChoices,
    corpus_output,
)
from lrtag.cli.options import (
    CorpusPath,
    Language,
    Seed,
    Threads,
)
from lrtag.formats.streams import Source


def command(
    words: Annotated[int, Option(min=1, metavar="N", help="How many words to mark.")],
    pool: Annotated[Source, Argument(metavar="POOL", help="The text to choose from.")] = STDIN,
    model: Annotated[
        Source | None,
        Option("--model", "-m", metavar="MODEL", help="Ask where this tagger is most in doubt."),
        STORED,
    ] = None,
    exclude: Annotated[
        list[Source] | None, Option(metavar="FILE", help="Words annotated already. Repeatable.")
    ] = None,
    sentences: Annotated[bool, Option("--sentences", help="Mark whole sentences.")] = False,
    field: Annotated[
        str | None, Option("--field", metavar="FIELD", help="By default the model's, or upos.")
    ] = None,
    lang: Language = None,
    output: CorpusPath = "-",
    to: ToFormat = None,
    heads: Heads = False,
    write: WriteChoices = None,
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Mark the words most worth annotating, and write the sentences that hold them.

    \b
    Example:
      lrtag select -m my.lrtag --exclude round1.conllu raw.txt --words 200 > round2.conllu
    """
    from lrtag.data.fields import POS, Field
    from lrtag.tagging.loading import Pipeline
    from lrtag.workbench.selection import Selecting, select_file

    loaded = Pipeline.read(model, lang) if model else None
    wanted = Field.named(field) if field else loaded.tagger.field if loaded else POS
    how = Selecting(wanted, words, sentences, seed, threads)
    target = corpus_output(output, to, heads, write).about(fields=[wanted])
    target.write_conllu(select_file(pool, loaded, exclude or [], how))

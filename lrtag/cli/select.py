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
from lrtag.cli.messages import new_run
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
    models: Annotated[
        list[Source] | None,
        Option("--model", "-m", metavar="MODEL", help="Ask where it is most in doubt. Repeatable."),
        STORED,
    ] = None,
    exclude: Annotated[
        list[Source] | None, Option(metavar="FILE", help="Words annotated already. Repeatable.")
    ] = None,
    sentences: Annotated[bool, Option("--sentences", help="Mark whole sentences.")] = False,
    guesses: Annotated[
        bool, Option("--guesses", help="Fill in the model's labels, marked as unchecked.")
    ] = False,
    field: Annotated[
        list[str] | None,
        Option("--field", metavar="FIELD", help="By default the model's, or upos. Repeatable."),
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
    from lrtag.tagging.streaming import read_models
    from lrtag.workbench.selection import Selecting, select_file

    loaded = read_models(models or [], lang)
    own = [field for model in loaded for field in model.fields]
    fields = list(dict.fromkeys([*map(Field.named, field or ())] or own or [POS]))
    wanted, run = Selecting(fields, words, sentences, guesses), new_run(seed, threads)
    target = corpus_output(output, to, heads, write).about(fields=fields, is_round=True)
    target.write(select_file(pool, loaded, exclude or [], wanted, run))

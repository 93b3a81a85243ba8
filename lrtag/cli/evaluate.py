from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from lrtag.cli.options import Encoding, FieldName, Json, Output, Quiet, Seed, Threads

if TYPE_CHECKING:
    from lrtag.cli.tables import Table
    from lrtag.scoring.accuracy import Score


def command(
    gold: Annotated[str, Argument(metavar="GOLD", help="The right answers.")],
    predicted: Annotated[str, Argument(metavar="[PRED]", help="The answers to score.")] = "-",
    train: Annotated[
        str | None, Option(metavar="FILE", help="Score the words in this file and others apart.")
    ] = None,
    links: Annotated[bool, Option("--links", help="Score word alignments, not tags.")] = False,
    gold_base: Annotated[
        int | None, Option(min=0, max=1, help="With --links: the gold's number for a first word.")
    ] = None,
    field: FieldName = "upos",
    as_json: Json = False,
    output: Output = "-",
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Score tags or word links against gold annotation.

    \b
    Examples:
      lrtag eval test.conllu pred.conllu --train train.conllu
      lrtag eval --links gold.txt links.txt
    """
    from lrtag.cli.tables import Table, percent, show, show_json
    from lrtag.fields import Field
    from lrtag.formats.streams import Source, one_stdin, optional_source
    from lrtag.scoring.accuracy import score_files
    from lrtag.scoring.aer import score_link_files

    one_stdin([gold, predicted, train])
    files = Source(gold, encoding), Source(predicted, encoding)
    if links:
        facts = asdict(score_link_files(*files, gold_base))
        rows = [[k, percent(v) if isinstance(v, float) else str(v)] for k, v in facts.items()]
        tables = [Table([], rows)]
    else:
        score = score_files(*files, Field.named(field), optional_source(train, encoding), seed)
        facts = {key: value for key, value in asdict(score).items() if value is not None}
        tables = _tables(score)
    if as_json:
        show_json(facts, output)
    else:
        show(tables, output)


def _tables(score: "Score") -> list["Table"]:
    from lrtag.cli.tables import Table, percent

    low, high = map(percent, score.interval)
    totals = [
        [f"accuracy ({score.field})", percent(score.accuracy), str(score.words), f"{low}-{high}"]
    ]
    for name, share in (("known words", score.known), ("unknown words", score.unknown)):
        if share:
            totals.append([name, percent(share.accuracy), str(share.words), ""])
    labels = [
        [label, *map(percent, (row.precision, row.recall, row.f1)), str(row.gold)]
        for label, row in score.labels.items()
    ]
    confusions = [[row.gold, row.predicted, str(row.count)] for row in score.confusions]
    return [
        Table(["score", "percent", "words", "95% interval"], totals),
        Table(["label", "precision", "recall", "F1", "words"], labels),
        *([Table(["gold", "tagged as", "words"], confusions, names=2)] if confusions else []),
    ]

import os
from contextlib import ExitStack
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from lrtag.cli.files import (
    STDIN,
    Writes,
)
from lrtag.cli.options import (
    Json,
    ReportPath,
    Seed,
    Threads,
)
from lrtag.errors import UsageError
from lrtag.formats.streams import Source

if TYPE_CHECKING:
    from lrtag.cli.tables import Table
    from lrtag.scoring.accuracy import Score


def command(
    gold: Annotated[Source, Argument(metavar="GOLD", help="The right answers.")],
    predicted: Annotated[Source, Argument(metavar="[PRED]", help="The answers to score.")] = STDIN,
    other: Annotated[
        Source | None, Argument(metavar="[OTHER]", help="A second tagger's, for a paired test.")
    ] = None,
    train: Annotated[
        Source | None, Option(metavar="FILE", help="Score the words in this file and others apart.")
    ] = None,
    labelled_only: Annotated[
        bool,
        Option("--labelled-only", help="Skip the gold's catch-all; count an expression once."),
    ] = False,
    html: Annotated[
        str | None,
        Option(metavar="FILE", help="Also write a page with the errors in context."),
        Writes("the page", [".html", ".htm"]),
    ] = None,
    links: Annotated[bool, Option("--links", help="Score word alignments, not tags.")] = False,
    gold_base: Annotated[
        int | None, Option(min=0, max=1, help="With --links: the gold's number for a first word.")
    ] = None,
    field: Annotated[
        str,
        Option(
            "--field",
            metavar="FIELD",
            help="upos, xpos, feats, lemma, gloss or a MISC key; all gives the CoNLL 2018 table.",
        ),
    ] = "upos",
    as_json: Json = False,
    output: ReportPath = "-",
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Score tags or word links against gold annotation.

    \b
    Examples:
      lrtag eval test.conllu pred.conllu --train train.conllu --html report.html
      lrtag eval test.conllu pred.conllu --field all
      lrtag eval --links gold.txt links.txt
    """
    from lrtag.cli.tables import Table, percent, show, show_json
    from lrtag.data.fields import Field
    from lrtag.formats import documents, streams
    from lrtag.scoring.accuracy import paired_test, score
    from lrtag.scoring.aer import score_link_files
    from lrtag.scoring.comparison import compare_files

    truth, guesses = gold, [predicted, *filter(None, [other])]
    with ExitStack() as outputs:
        if links:
            if other or html or train or labelled_only:
                raise UsageError("--links scores one file, without the options for tags.")
            facts = asdict(score_link_files(truth, guesses[0], gold_base))
            rows = [[k, percent(v) if isinstance(v, float) else str(v)] for k, v in facts.items()]
            tables = [Table([], rows)]
        elif field.lower() == "all":
            if other or html or train or labelled_only:
                raise UsageError("--field all scores one file. For more, name a single field.")
            facts, tables = _conll_table(gold, predicted, threads)
        else:
            compared = compare_files(truth, guesses, Field.named(field), labelled_only, threads)
            seen = documents.load(train).corpus if train else None
            scores = [score(comparison, seen, seed) for comparison in compared]
            facts, tables = _facts(scores[0]), _tables(scores[0])
            if other:
                test = paired_test(compared[0], compared[1], seed)
                facts |= {"other": _facts(scores[1]), **asdict(test)}
                rows = [_total(file.name, s) for file, s in zip(guesses, scores, strict=True)]
                verdict = [["difference", percent(test.difference)], ["p", f"{test.p_value:.4f}"]]
                tables = [Table(tables[0].header, rows), Table([], verdict)]
            if html:
                from lrtag.scoring.report import render

                title = " against ".join(os.path.basename(f.name) for f in (guesses[0], truth))
                page = render(compared[0], scores[0], title).encode(errors="replace")
                outputs.enter_context(streams.output(html)).write(page)
        if as_json:
            show_json(facts, output)
        else:
            show(tables, output)


def _conll_table(
    gold: Source, predicted: Source, threads: int
) -> tuple[dict[str, Any], list["Table"]]:
    from lrtag.cli.tables import Table, percent
    from lrtag.scoring.conll2018 import score_files

    metrics = score_files(gold, predicted, threads)
    facts = {"field": "all", "accuracy": metrics["AllTags"].f1}
    rows = [
        [name, *map(percent, (row.precision, row.recall, row.f1, row.aligned_accuracy))]
        for name, row in metrics.items()
    ]
    table = Table(["metric", "precision", "recall", "F1", "aligned accuracy"], rows)
    return facts | {name: asdict(row) for name, row in metrics.items()}, [table]


def _facts(score: "Score") -> dict[str, Any]:
    return {key: value for key, value in asdict(score).items() if value is not None}


def _total(name: str, score: "Score") -> list[str]:
    from lrtag.cli.tables import percent

    return [name, percent(score.accuracy), str(score.words), "-".join(map(percent, score.interval))]


def _tables(score: "Score") -> list["Table"]:
    from lrtag.cli.tables import Table, percent

    totals = [_total(f"{'F1' if score.segmentation else 'accuracy'} ({score.field})", score)]
    if score.ufeats is not None:
        totals.append(["UFeats (universal features)", percent(score.ufeats), str(score.words), ""])
    if score.morpheme_accuracy is not None:
        name = f"morpheme accuracy ({score.morphemes} morphemes)"
        totals.append([name, percent(score.morpheme_accuracy), str(score.words), ""])
    shares = {
        "known words": score.known,
        "unknown words": score.unknown,
        "catch-all": score.catch_all,
    }
    totals += [
        [k, percent(v.accuracy), str(v.words), ""] for k, v in shares.items() if v and v.words
    ]
    if score.f1 is not None:
        measures = {"precision": score.precision, "recall": score.recall, "F1": score.f1}
        totals += [[f"{k} without the catch-all", percent(v), "", ""] for k, v in measures.items()]
    tables = [Table(["score", "percent", "words", "95% interval"], totals)]
    groups = {"segmentation": score.segmentation, "morphemes": score.classes, "label": score.labels}
    for title, scores in groups.items():
        rows = [
            [name, *map(percent, (row.precision, row.recall, row.f1)), str(row.gold)]
            for name, row in (scores or {}).items()
        ]
        tables += [Table([title, "precision", "recall", "F1", "gold"], rows)] * bool(rows)
    rows = [[row.gold, row.predicted, str(row.count)] for row in score.confusions]
    return tables + [Table(["gold", "tagged as", "words"], rows, names=2)] * bool(rows)

"""Which heads run, in which order, when one or several models tag a text."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from lrtag.data.fields import POS, WORD_COLUMNS, Field
from lrtag.errors import DataError, UsageError, quoted
from lrtag.formats import documents
from lrtag.formats.streams import Source
from lrtag.model.combination import Combination, same_tagset
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import Head, Tagger, with_tags
from lrtag.runtime.progress import log


class Step(NamedTuple):
    head: Head
    keeps: bool  # the labels that the input has already stay
    writes: bool = True  # otherwise its labels only serve later steps


def steps_for(
    models: Sequence[Pipeline],
    weights: Sequence[float] = (),
    dev: Source | None = None,
    fill: bool = False,
) -> list[Step]:
    """A step for each field, in the order of the columns, so that UPOS comes first."""
    if weights and (len(weights) != len(models) or not all(0 < w < 1e30 for w in weights)):
        raise UsageError("Give one positive --weight for each -m, in the same order.")
    wanted = [field for model in models for field in model.fields]
    if dev and (weights or len(set(wanted)) == len(wanted)):
        raise UsageError("--dev fits the weights of several models for a field: give no --weight.")
    supporting = {head.field: head for model in reversed(models) for head in model.heads}
    filled = [field for model in models for field in model.fills]
    steps: list[Step] = []
    for field in dict.fromkeys([*WORD_COLUMNS, *filled, *wanted]):
        group = [number for number, model in enumerate(models) if field in model.fields]
        if group:
            shares = [weights[number] for number in group] if weights else None
            head = _combined(models, group, field, shares)
            if dev and isinstance(head, Combination):
                head = _fitted(head, dev, [step.head for step in steps])
            steps.append(Step(head, fill))
        elif field in supporting:
            steps.append(Step(supporting[field], fill or field in filled, writes=field in filled))
    return steps


def _combined(
    models: Sequence[Pipeline], group: Sequence[int], field: Field, shares: Sequence[float] | None
) -> Head:
    heads = [models[number].head(field) for number in group]
    taggers = [head for head in heads if isinstance(head, Tagger)]
    if len(heads) == 1:
        return heads[0]
    if len(taggers) < len(heads):
        raise UsageError(
            f"Several models give {field.name}, which cannot be combined. Keep it in only one."
        )
    for number, other in zip(group[1:], taggers[1:], strict=True):
        ours, theirs = taggers[0].labels, other.labels
        if not same_tagset(field, ours, theirs):
            first, second = (
                ", ".join(map(quoted, sorted(set(these) - set(those))[:3] or these[:3]))
                for these, those in ((ours, theirs), (theirs, ours))
            )
            raise DataError(
                f"models {group[0] + 1} and {number + 1} have different tagsets for {field.name} "
                f"({first} against {second}), so they cannot be combined. Use one of them.",
                "-m",
            )
    return Combination(taggers, shares)


def _fitted(combination: Combination, dev: Source, earlier: Sequence[Head]) -> Combination:
    document = documents.load(dev, [combination.field, POS])
    gold, pos = document.labelled(combination.field), [h for h in earlier if h.field == POS]
    if pos and POS in combination.heeds:
        gold = replace(gold, corpus=with_tags(pos, gold.corpus))
    elif combination.needs:
        gold = replace(gold, corpus=gold.corpus.with_tags(POS.name, document.pos_input()))
    fitted = combination.fitted(gold)
    shown = " ".join(f"--weight {weight:.3g}" for weight in fitted.weights)
    log.info("Fitted for %s: %s", combination.field.name, shown)
    return fitted

"""Joining a session's decisions with a copy of the gold that was edited without them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

from lrtag.data.sentences import MISC
from lrtag.workbench.annotation.passages import Passage

Value = TypeVar("Value")


class Change(NamedTuple):
    """Of one sentence. None is a sentence that is not in the gold."""

    before: Passage | None
    after: Passage | None


def is_same(one: Passage | None, other: Passage | None) -> bool:
    return (one and one.rendered) == (other and other.rendered)


def merged(ours: Mapping[int, Change], theirs: Mapping[int, Passage]) -> list[Passage]:
    """Their sentences with our changes. Where both changed a cell, theirs counts, as the later.

    Of two versions that differ in their words both are kept, and ours comes first.
    """
    result, rivals = dict[int, Passage | None](theirs), []
    for start, (base, mine) in ours.items():
        other = theirs.get(start)
        if is_same(other, base) or is_same(other, mine):
            result[start] = mine
        elif is_same(base, mine):
            continue
        elif base and mine and other and base.forms == mine.forms == other.forms:
            result[start] = _cell_by_cell(base, mine, other)
        else:
            result[start] = mine
            rivals.append(other)
    return list(filter(None, [*result.values(), *rivals]))


def _later(base: Value, mine: Value, other: Value) -> Value:
    return mine if other == base else other


def _merged_misc(*cells: str) -> str:
    versions = [{item.partition("=")[0]: item for item in cell.split("|")} for cell in cells]
    keys = dict.fromkeys(key for version in reversed(versions) for key in version if key != "_")
    return "|".join(filter(None, (_later(*(v.get(key) for v in versions)) for key in keys))) or "_"


def _cell_by_cell(base: Passage, mine: Passage, other: Passage) -> Passage:
    versions = zip(*(own.sentence.columns for own in (base, mine, other)), strict=True)
    columns = [
        list(map(_merged_misc, *cells) if column == MISC else map(_later, *cells))
        for column, cells in enumerate(versions)
    ]
    return replace(mine, sentence=replace(other.sentence, columns=columns))

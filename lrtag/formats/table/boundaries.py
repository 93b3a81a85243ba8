"""Where the sentences of a table begin."""

from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from lrtag.data.arrays import Bools, Ints, Memo
from lrtag.formats.table.block import COMMENT, DIVIDER, EMPTY, WORD, Block

_SORTED = "Has the table been sorted? Put its rows back in the order of the text."


@dataclass(frozen=True)
class Boundaries:
    """By the column of sentences, else by IDs that restart, else by empty rows or final marks."""

    by_ids: bool
    gap: int  # so many empty rows part two sentences
    by_marks: bool

    @classmethod
    def of(cls, block: Block) -> "Boundaries":
        """As the table's first block shows them."""
        words = block.kinds == WORD
        gaps = _between(block.kinds == EMPTY, words)[1:]
        gap = 2 if len(gaps) > 3 and gaps.all() else 1
        restarts = _restarts(block, words, _numbers(block, words), _renamed(block, words))
        by_ids = bool(restarts[1:].any())
        stated = int(((gaps >= gap) | _divided(block, words)[1:]).sum())
        marks = _after_marks(list(compress(block.forms, words.tobytes()))).sum()
        by_marks = not by_ids and (not stated or marks > 3 * (stated + 1))
        return cls(by_ids, gap, bool(by_marks) and block.layout.sentence is None)

    def opens(self, block: Block, words: Bools) -> Bools:
        """Per word, whether it is the first of a sentence. The block's first word is."""
        numbers, renamed = _numbers(block, words), _renamed(block, words)
        opens = _divided(block, words) | _restarts(block, words, numbers, renamed)
        if block.layout.sentence is not None:
            if self.by_ids:  # a slip in a sentence's number does not cut it, if its IDs run on
                renamed &= (np.diff(numbers, prepend=0) != 2) | (numbers <= 2)
            opens |= renamed
        elif not self.by_ids:
            opens |= _between(block.kinds == EMPTY, words) >= self.gap
        if self.by_marks:
            opens |= _after_marks(list(compress(block.forms, words.tobytes())))
        opens[:1] = True
        return opens


def _between(rows: Bools, words: Bools) -> Ints:
    """Per word, how many of these rows stand between it and the word before."""
    return np.diff(np.cumsum(rows)[words], prepend=0)


def _divided(block: Block, words: Bools) -> Bools:
    return _between((block.kinds == DIVIDER) | (block.kinds == COMMENT), words) > 0


def _first_number(identifier: str) -> int:
    """Twice the number; one less for a range, and one more for an empty node."""
    number, mark, _ = identifier.replace(".", "-").partition("-")
    if not number.isdecimal() or len(number) > 9:
        return -1
    return 2 * int(number) + (bool(mark) and (1 if "." in identifier else -1))


def _numbers(block: Block, words: Bools) -> Ints:
    return Memo(_first_number).ints(block.column(block.layout.identifier, rows=words))


def _restarts(block: Block, words: Bools, numbers: Ints, renamed: Bools) -> Bools:
    restarts = np.zeros(len(numbers), bool)
    given = np.flatnonzero(numbers >= 0)
    steps = np.diff(numbers[given], prepend=-2)
    # An odd number is shared by an empty node and what follows it before the next word.
    falls = given[(steps < 0) | ((steps == 0) & (numbers[given] % 2 == 0))]
    wrong = falls[numbers[falls] > 2]
    if block.layout.sentence is not None:
        wrong = wrong[~renamed[wrong] & (numbers[wrong] < numbers[wrong - 1])]
        falls = falls[(numbers[falls] <= 2) & (numbers[falls - 1] > 2)]
    if len(wrong):
        row = np.flatnonzero(words)[wrong[0]]
        raise block.fault(row, f"the ID falls back to {numbers[wrong[0]] // 2}. {_SORTED}")
    restarts[falls] = True
    return restarts


def _renamed(block: Block, words: Bools) -> Bools:
    """Per word, whether the name of its sentence is new. An empty cell continues a sentence."""
    numbers = {"": 0}
    names = Memo[str, int](lambda name: numbers.setdefault(name, len(numbers))).ints(
        block.column(block.layout.sentence, rows=words)
    )
    given, renamed = np.flatnonzero(names), np.zeros(len(names), bool)
    starts = given[np.diff(names[given], prepend=0) != 0]
    renamed[starts] = True
    returns = starts[names[starts] <= np.maximum.accumulate(np.append(0, names[starts]))[:-1]]
    # Texts may number their sentences alike, but then the sentences are longer than this.
    if len(returns) > len(starts) / 4 and len(given) == len(names) < 2 * len(starts):
        row = np.flatnonzero(words)[returns[0]]
        raise block.fault(row, f"this row belongs to an earlier sentence. {_SORTED}")
    return renamed


@cache
def _patterns() -> tuple[Any, Any]:
    import regex

    return regex.compile(r"(?!\.\.\.)\p{STerm}+|፡፡|[།༎]+"), regex.compile(r"[\p{Pe}\p{Pf}]+")


def _after_marks(forms: list[str]) -> Bools:
    """Per word, whether it follows a final mark, and any marks that close a quotation."""
    final, closing = _patterns()
    finals = {form for form in set(forms) if not form.isalpha() and final.fullmatch(form)}
    opens, start = np.zeros(len(forms) + 1, bool), 0
    for word in compress(range(len(forms)), map(finals.__contains__, forms)):
        if word < start:
            continue
        end = word + 1
        while end < len(forms) and (
            forms[end] in finals
            or closing.fullmatch(forms[end])
            or (forms[end] in ('"', "'") and forms[start:end].count(forms[end]) % 2)
        ):
            end += 1
        opens[end], start = True, end
    return opens[:-1]

"""The apostrophe that keeps a spreadsheet from taking a word for something else."""

import re
from collections.abc import Iterable

# What a spreadsheet would take for a formula, number, date, error or truth value.
_BOOLEANS = "true|false|vrai|faux|wahr|falsch|verdadero|verdadeiro|falso|vero|waar|onwaar"
_RISKY = re.compile(rf"'*(?:[=+@#-].*|.*\d.*|{_BOOLEANS})", re.IGNORECASE | re.DOTALL)
_YEAR = re.compile(r"'\d\d'?s?")
DAMAGED = re.compile(r"#(?:NAME|NOM|NOME|NAAM|¿NOMBRE|ИМЯ)\?|#(?:VALUE|REF|DIV/0)!|Err:5\d\d")


def guarded(cell: str) -> str:
    return "'" + cell if _RISKY.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RISKY.fullmatch(cell[1:]) else cell


def are_guarded(cells: Iterable[str], has_our_names: bool) -> bool:
    """Whether a table's apostrophes are guards. In someone else's table, `'90s` is a word."""
    risky = list(filter(_RISKY.fullmatch, cells))
    guards = [cell for cell in risky if unguarded(cell) != cell]
    if has_our_names:
        return 2 * len(guards) >= len(risky)
    return 2 * len(guards) > len(risky) and not all(map(_YEAR.fullmatch, guards))

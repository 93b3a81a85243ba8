"""Choosing among the writing systems of a FLEx project."""

from collections import Counter
from collections.abc import Container

from lrtag.errors import DataError, quoted
from lrtag.formats.streams import Source


def chosen_system(
    source: Source, key: str, counts: Counter[str], what: str, others: Container[str] = ()
) -> str:
    """The user's choice, which may be one of the `others`, or one used twice as often as any."""
    options = " or ".join(source.option(key, language) for language in counts)
    if chosen := source.choice(key):
        if counts and chosen not in counts and chosen not in others:
            raise DataError(
                f"no {what} are written in {quoted(chosen)}. Use {options}.", source.name
            )
        return chosen
    (best, most), (_, next_most) = [*counts.most_common(2), ("", 0), ("", 0)][:2]
    if most < 2 * next_most:
        message = f"the {what} are in several writing systems. Choose with {options}."
        raise DataError(message, source.name)
    return best

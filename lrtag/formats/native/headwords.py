"""From a dictionary's entries to a lexicon of whole words."""

from collections.abc import Iterable

from lrtag.errors import DataError
from lrtag.formats.native.columns import tidy
from lrtag.formats.native.morphs import Morph, known
from lrtag.formats.registry import Entries
from lrtag.formats.streams import Source


class Headwords:
    def __init__(self, source: Source) -> None:
        self._file, self._entries = source.name, Entries()

    def add(self, forms: Iterable[str], labels: Iterable[str]) -> None:
        """Affixes and clitics, which are written with their hyphen or equals sign, are left out."""
        weights = dict.fromkeys(filter(None, (known(tidy(label)) for label in labels)), 1.0)
        for form in map(tidy, forms) if weights else ():
            if form and Morph(form).is_stem:
                self._entries.setdefault(form.lower(), {}).update(weights)

    def entries(self, remedy: str) -> Entries:
        if not self._entries:
            raise DataError(f"no word in it has a part of speech. {remedy}", self._file)
        return self._entries

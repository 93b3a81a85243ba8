"""From a dictionary's entries to a lexicon."""

from collections.abc import Iterable

from lrtag.data.fields import GLOSS, Field
from lrtag.errors import DataError
from lrtag.formats.native.columns import tidy
from lrtag.formats.native.morphs import Morph, known
from lrtag.formats.registry import Entries
from lrtag.formats.streams import Source


class Headwords:
    """For glossing, every morph with its glosses; for any other field, words with categories."""

    def __init__(self, source: Source, field: Field) -> None:
        self._file, self._entries = source.name, Entries()
        self.wants_glosses = field == GLOSS

    def add(self, forms: Iterable[str], labels: Iterable[str]) -> None:
        """An affix or a clitic has its hyphen or its equals sign."""
        weights = dict.fromkeys(filter(None, (known(tidy(label)) for label in labels)), 1.0)
        for form in map(tidy, forms) if weights else ():
            if form and (self.wants_glosses or Morph(form).is_stem):
                self._entries.setdefault(form.lower(), {}).update(weights)

    def entries(self, remedy: str) -> Entries:
        if not (self._entries or self.wants_glosses):
            raise DataError(f"no word in it has a part of speech. {remedy}", self._file)
        return self._entries

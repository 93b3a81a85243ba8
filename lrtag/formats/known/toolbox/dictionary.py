"""A Toolbox dictionary as a lexicon."""

import re

from lrtag.data.fields import Field
from lrtag.formats.known.toolbox.fields import read_fields
from lrtag.formats.native.headwords import Headwords
from lrtag.formats.native.original import Original
from lrtag.formats.registry import Entries
from lrtag.formats.streams import Source

_SUBENTRY = "se"
_OTHER_FORMS = ("va", "lc")  # a variant, and the citation form
_ALLOMORPH = "a"


def read_dictionary(source: Source, wanted: Field) -> Entries:
    """A label belongs to the latest headword or subentry, and to that one's variants."""
    headwords, forms, labels = Headwords(source, wanted), list[str](), list[str]()
    key, usual = ("gloss", "ge") if headwords.wants_glosses else ("pos", "ps")
    label = (source.choice(key) or usual).lstrip("\\")
    entry = (source.choice("headword") or "lx").lstrip("\\")
    other_forms = (*_OTHER_FORMS, *[_ALLOMORPH] * headwords.wants_glosses)
    for field in read_fields(Original(source)):
        if field.marker in (entry, _SUBENTRY):
            headwords.add(forms, labels)
            forms, labels = [field.value], []
        elif field.marker in other_forms and forms:
            forms += re.split("[,;]", field.value)
        elif field.marker == label:
            labels += field.value.split(";")
    headwords.add(forms, labels)
    return headwords.entries(f"Name the markers with {source.option(key, 'MARKER')} and headword=.")

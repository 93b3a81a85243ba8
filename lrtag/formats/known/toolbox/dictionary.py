"""A Toolbox dictionary as a lexicon."""

from lrtag.formats.known.toolbox.fields import read_fields
from lrtag.formats.native.headwords import Headwords
from lrtag.formats.native.original import Original
from lrtag.formats.registry import Entries
from lrtag.formats.streams import Source

_SUBENTRY = "se"
_OTHER_FORMS = ("va", "lc")  # a variant, and the citation form


def read_dictionary(source: Source) -> Entries:
    """A part of speech belongs to the latest headword or subentry, and to that one's variants."""
    entry = (source.choice("headword") or "lx").lstrip("\\")
    category = (source.choice("pos") or "ps").lstrip("\\")
    headwords, forms, labels = Headwords(source), list[str](), list[str]()
    for field in read_fields(Original(source)):
        if field.marker in (entry, _SUBENTRY):
            headwords.add(forms, labels)
            forms, labels = [field.value], []
        elif field.marker in _OTHER_FORMS and forms:
            forms += field.value.replace(";", ",").split(",")
        elif field.marker == category:
            labels.append(field.value)
    headwords.add(forms, labels)
    return headwords.entries(
        f"Name the markers with {source.option('headword', 'MARKER')} and pos=."
    )

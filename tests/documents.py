"""Reading and labelling linguists' documents in tests, with a labeller whose answers are known."""

from itertools import pairwise
from pathlib import Path

from helpers import lrtag, word_rows

from lrtag.data.fields import MORPHS, POS, Field
from lrtag.formats import documents
from lrtag.formats.registry import Writing
from lrtag.formats.streams import Source
from lrtag.formats.writing import CorpusOutput
from lrtag.segment.tokenizer import Tokenizer

UNIVERSAL = ("NOUN", "VERB", "ADJ", "PUNCT")
READER = Tokenizer().reader()


def tag_of(form, tags=UNIVERSAL):
    """Any rule would do, as long as neighbours tend to differ."""
    return tags[len(form) % 3] if any(map(str.isalnum, form)) else "PUNCT"


def expected(form, name, tags=UNIVERSAL):
    return {
        "upos": tag_of(form, tags),
        "xpos": f"x{len(form)}",
        "feats": "Case=Acc|Number=Sing" if len(form) % 2 else "_",
        "lemma": form.lower(),
        "MSeg": f"{form}-a",
        "gloss": "***-PL",
    }.get(name, f"{name}<{len(form)}>")


def labelled(path, fields=("upos",), tags=UNIVERSAL, read=None, encoding="utf-8", to=None, **write):
    """Write the document back with labels, and give the new file."""
    fields = [MORPHS] * ("gloss" in fields) + [Field.named(name) for name in fields]

    def label(sentences):
        for field in fields if tags else ():
            labels = [expected(form, field.name, tags) for form in sentences.forms]
            sentences = field.write(sentences, labels)
        return sentences

    path = Path(path)
    result = Path(to or f"more-{path.name}")
    writing = Writing(fields, guesses=True, choices=write, tagsets={POS: tags} if tags else {})
    source = Source(path, encoding, choices=dict(read or {}))
    CorpusOutput(result, None, writing).write_labelled(source, label, READER)
    return result


def unchanged(path, **options):
    """The document's bytes after a labeller that adds nothing."""
    return labelled(path, tags=None, to=f"same-{Path(path).name}", **options).read_bytes()


def sentences_in(path, encoding="utf-8", **choices):
    """Each sentence's words, as their ten cells."""
    found = []
    for batch in documents.stream(Source(path, encoding, choices=choices), READER):
        words = list(zip(*batch.columns, strict=True))
        found += [words[start:stop] for start, stop in pairwise(batch.offsets.tolist())]
    return found


def words_in(path, **options):
    return [word for sentence in sentences_in(path, **options) for word in sentence]


def shown(path, *options, columns=(1, 3)):
    """What `convert` gives, as "dogs/NOUN bark/_"."""
    rows = word_rows(lrtag("convert", path, *options).out)
    return " ".join("/".join(cells[number] for number in columns) for cells in rows)


def holds(outer, inner):
    """Whether nothing was taken from `inner` or reordered to make `outer`."""
    rest = iter(outer)
    return all(item in rest for item in inner)

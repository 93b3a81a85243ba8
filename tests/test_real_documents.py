"""Files that linguists have published, in each of the formats that lrtag writes back."""

import lzma
import re

import pytest
from documents import expected, holds, labelled, sentences_in, unchanged, words_in
from helpers import lrtag, refused
from lxml import etree

from lrtag.formats import registry
from lrtag.formats.streams import Source

# Sentences and words. A comment explains each difference from the publisher's own count.
CORPORA = {
    "flextext/apalai.flextext": (61, 404),
    "flextext/sena.xml": (27, 208),
    "toolbox/hinuq.txt": (295, 2710 + 234),  # punctuation at a word's edge is a word
    "toolbox/ahiska.txt": (325, 3071),
    "toolbox/pemon-shoebox.db": (7, 39),
    "eaf/beja.eaf": (615, 1701 + 33),  # utterances that have no words yet are tokenised
    "eaf/turkish.eaf": (9, 60),
    "eaf/elan-example.eaf": (15 + 7, 97 + 13),  # so are those of the second speaker
    "eaf/abui.eaf": (2, 12),
    "eaf/na.eaf": (112, 1194),
    "tei/siparl.xml": (62, 1014),
    "tei/tatar-play.xml": None,  # it has no tokens
    "vrt/siparl.vert": (61, 1013),
    "vrt/bundestag.vrt": (538, 8402),  # its 189 paragraphs are cut at final marks
}
ENCODINGS = {"toolbox/pemon-shoebox.db": "cp1252"}
CHOICES = {"toolbox/hinuq.txt": {"bad-bytes": "keep"}}


@pytest.fixture
def sample(shared, write):
    def sample(name):
        path = shared / "data" / "formats" / name
        packed = path.with_name(path.name + ".xz")
        return write(
            path.name, path.read_bytes() if path.exists() else lzma.decompress(packed.read_bytes())
        )

    return sample


def is_valid(path, shared):
    tree = etree.parse(path)
    version = tree.getroot().get("VERSION")
    name = "FlexInterlinear" if not version else "EAFv3.0" if version == "3.0" else "EAFv2.8"
    return etree.XMLSchema(file=shared / "data" / "formats" / "schemas" / f"{name}.xsd").validate(
        tree
    )


@pytest.mark.parametrize("name", CORPORA)
def test_read_and_written_back(name, sample, shared):
    path, encoding, choices = sample(name), ENCODINGS.get(name, "utf-8"), CHOICES.get(name, {})
    before = sentences_in(path, encoding, **choices)
    words = [word for sentence in before for word in sentence]
    assert CORPORA[name] in (None, (len(before), len(words)))
    assert unchanged(path, read=choices, encoding=encoding) == path.read_bytes()

    result = labelled(path, ["upos", "lemma"], read=choices, encoding=encoding)
    after = words_in(result, encoding=encoding, **choices)
    assert [word[1] for word in after] == [word[1] for word in words]
    for old, new in zip(words, after, strict=True):
        if "siparl" in name:  # it has these labels already
            assert old[3] == new[3]
        elif any(map(str.isalnum, new[1])):
            assert new[3] == expected(new[1], "upos")
            assert new[4] == old[3]  # the project's own part of speech
            assert new[2] == (old[2] if old[2] != "_" else new[1].lower())
            assert "Unchecked=" in new[9]
    if name.startswith(("flextext", "eaf")):
        assert is_valid(result, shared) == is_valid(path, shared)
    if name.startswith("tei"):
        assert etree.parse(result).xpath("string()") == etree.parse(path).xpath("string()")
    elif name.startswith("toolbox"):
        assert holds(result.read_bytes(), path.read_bytes())


def test_the_punctuation_that_makes_the_difference(sample):
    path = sample("toolbox/hinuq.txt")
    items = re.findall(rb"[^ \r]+", b" ".join(re.findall(rb"(?m)^\\tx (.*)", path.read_bytes())))
    words = words_in(path, **CHOICES["toolbox/hinuq.txt"])
    assert len(items) == sum("SpaceAfter=No" not in word[9] for word in words) == 2710


@pytest.mark.parametrize(("name", "count"), [("apalai.flextext", 257), ("sena.xml", 144)])
def test_parts_of_speech_are_counted_right(name, count, sample):
    assert sum(w[3] not in ("_", "PUNCT") for w in words_in(sample(f"flextext/{name}"))) == count


def test_other_encodings_get_the_line_and_the_way_out(sample):
    assert re.search("line 7: .*--encoding", refused("convert", sample("toolbox/pemon-shoebox.db")))
    assert re.search("line 155: .*bad-bytes=keep", refused("convert", sample("toolbox/hinuq.txt")))


def test_lexicons(sample):
    def read(name, encoding="utf-8"):
        return registry.read_lexicon(Source(sample(name), encoding))

    lift, mdf = read("lift/apalai.lift"), read("mdf/daakaka.sfm")
    assert lift["kae"] == {"Adverb": 1}
    assert set(mdf["a"]) == {"dem", "gram", "intj"}
    assert not [word for word in [*lift, *mdf] if word.strip("-=") != word]
    assert read("mdf/pemon-shoebox.db", "cp1252")["eporü"] == {"vt": 1}
    assert read("lift/all-flex-fields.lift")
    assert "--lexicon" in lrtag("convert", sample("lift/apalai.lift"), status=1).err

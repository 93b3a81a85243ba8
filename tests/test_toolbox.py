import re
import unicodedata

import pytest
from documents import holds, labelled, shown, tag_of, unchanged, words_in
from helpers import lrtag, refused
from hypothesis import given
from hypothesis import strategies as st

from lrtag.errors import DataError
from lrtag.formats import registry
from lrtag.formats.streams import Source

OWN = ("n", "verb transitive", "adv")


def in_bytes(text):
    return len(text.encode())


def bundle(words, width=in_bytes, markers=("tx", "mb", "ge", "ps")):
    """Each word is its form, then (morph, gloss, category) for each morph."""
    lines = ["", "", "", ""]
    for form, *morphs in words:
        lines[0] += form
        for morph in morphs:
            start = max(map(width, lines[1:]))
            lines[1:] = [
                a + " " * (start - width(a)) + b + " "
                for a, b in zip(lines[1:], morph, strict=True)
            ]
        end = max(width(lines[0]) + 1, *map(width, lines[1:]))
        lines = [line + " " * (end - width(line)) for line in lines]
    return "".join(f"\\{m} {line.rstrip()}\n" for m, line in zip(markers, lines, strict=True))


FIRST = [
    ("«ŋúrima,", ("ŋúri", "wild dog", "n"), ("-ma", "-PL", "-sfx")),
    ("sé",),
    ("o", ("o", "3SG", "n")),
]
SECOND = [("tiŋa:»", ("ti-", "NEG-", "pfx-"), ("ŋa:", "go", "adv"))]


def text(width=in_bytes):
    return (
        "\\_sh v3.0  400  Text\n\n\\id The well\n\\ref well.1\n\\ELANBegin 00:01:02.5\n"
        f"{bundle(FIRST, width)}\n{bundle(SECOND, width)}\n\\ft Dogs do not\ngo.\n\\zz kept\n"
    )


def fields_by_nltk(path, encoding="utf-8"):
    from nltk.toolbox import StandardFormat

    reader = StandardFormat()
    reader.open_string(path.read_text(encoding))
    return list(reader.fields())


@pytest.mark.parametrize(
    "content",
    [
        text(),
        text(len),
        unicodedata.normalize("NFD", text()),
        "\ufeff" + text().replace("\n", "\r\n"),
        text().encode("utf-16"),
        text().replace("\n", "\r"),
    ],
    ids=["bytes", "characters", "NFD", "Windows", "UTF-16", "old Mac"],
)
def test_columns_tie_the_lines_together(write, content):
    path = write("a.txt", content)
    assert shown(path) == "«/PUNCT ŋúrima/n ,/PUNCT sé/_ o/n tiŋa:/adv »/PUNCT"
    out = lrtag("convert", path).out
    assert "MSeg=ŋúri-ma|MGloss=wild.dog-PL|SpaceAfter=No\n" in out
    assert "# sent_id = well.1\n# begin_ms = 62500\n# translation = Dogs do not go.\n" in out
    assert unchanged(path) == path.read_bytes()
    assert shown(labelled(path, tags=OWN)) == shown(path).replace("sé/_", "sé/adv")


def test_a_wide_label_moves_every_line_of_its_bundle(write):
    content = (
        "\\ref 1\n\\tx ŋa   sulo o\n\\or nga   sulo o\n\\mb ŋa   sulo o\n\\nt a note\n\n\\ft Go."
    )
    result = labelled(write("a.txt", content), tags=("n", "v", "interjection"))
    assert result.read_text() == (
        "\\ref 1\n\\tx ŋa          sulo o\n\\or nga          sulo o\n\\mb ŋa          sulo o\n"
        "\\pos-guess interjection v    v\n\\nt a note\n\n\\ft Go."
    )
    assert ("pos-guess", "interjection v    v") in fields_by_nltk(result)
    again = labelled(result, ["upos", "lemma"], tags=("v", "n", "interjection"), replace="guesses")
    assert shown(again, columns=(2, 3)) == "ŋa/interjection sulo/n o/n"


def test_lines_without_columns_are_matched_by_count(write):
    path = write(
        "a.txt",
        "\\t kurima sulo\n\\m kuri -ma sulo\n\\g dog -PL run\n\\l Dogs run\n\n\\t o\n\\m o\n",
    )
    assert (
        shown(path, columns=(0, 9))
        == "1/MSeg=kuri-ma|MGloss=dog-PL 2/MSeg=sulo|MGloss=run 1/MSeg=o"
    )
    assert shown(labelled(path)) == "kurima/NOUN sulo/VERB o/VERB"


def test_lines_that_have_slipped_give_no_labels(write):
    done = lrtag("convert", write("a.txt", "\\ref 1\n\\tx kuri    sulo  o\n\\ps n     v\n"))
    assert "out of line at line 2" in done.err
    assert "\tv\t" not in done.out


def test_other_markers_are_chosen(write):
    path = write(
        "a.txt", "\\_sh v3.0 400 Text\n\\no 1\n" + bundle(SECOND, markers=("a", "b", "c", "d"))
    )
    assert re.search(r"There are: .*\\a, \\b.*text=MARKER", refused("convert", path))
    options = [f"--read={choice}" for choice in ("text=a", "morphs=\\b", "pos=d")]
    assert shown(path, *options) == "tiŋa:/adv »/PUNCT"


def test_encodings_and_stray_bytes_survive(write):
    legacy = write("a.db", "\\ref 1\r\n\\tx sé  o\r\n".encode("cp1252"))
    assert "line 2" in refused("convert", legacy)
    assert (
        "\\tx sé  o\r\n\\pos-guess ADJ VERB\r\n".encode("cp1252")
        in labelled(legacy, encoding="cp1252").read_bytes()
    )
    with pytest.raises(DataError, match="cp1252 lacks"):
        labelled(legacy, tags=("ŋ", "ŋ", "ŋ"), encoding="cp1252")
    damaged = write("b.txt", "\\ref 1\n\\tx sé\n\\nt ".encode() + b"\xd1\n")
    assert re.search("line 3.*bad-bytes=keep", refused("convert", damaged))
    assert labelled(damaged, read={"bad-bytes": "keep"}).read_bytes().endswith(b"\\nt \xd1\n")


def test_a_dictionary(write):
    path = write(
        "a.db",
        "\\_sh v3.0 400 MDF\n\\lx Kuri\n\\va kur, kuli\n\\sn 1\n\\ps n\n\\sn 2\n\\ps v\n"
        "\\se kuri sulo\n\\ps adv\n\n\\lx -ma\n\\ps sfx\n\\lx wanu\n\\ps\n",
    )
    both = {"n": 1, "v": 1}
    assert registry.read_lexicon(Source(path)) == {
        "kuri": both,
        "kur": both,
        "kuli": both,
        "kuri sulo": {"adv": 1},
    }


def test_any_bundle_stays_aligned(write):
    cell = st.text("aŋé€", min_size=1, max_size=6)
    word = st.builds(
        lambda form, morphs: (form, *morphs),
        cell,
        st.lists(st.tuples(cell, cell, cell), min_size=1, max_size=3),
    )

    @given(st.lists(word, min_size=1, max_size=5), st.sampled_from([len, in_bytes]))
    def check(words, width):
        path = write("a.txt", f"\\ref 1\n{bundle(words, width)}")
        result = labelled(path, ["upos", "lemma"], tags=("INTERJECTION", "É", "A B"))
        assert holds(result.read_bytes(), path.read_bytes())
        for (form, *morphs), cells in zip(words, words_in(result), strict=True):
            assert cells[1:4] == (form, form, tag_of(form, ("INTERJECTION", "É", "A B")))
            assert f"MGloss={'-'.join(morph[1] for morph in morphs)}|" in cells[9]

    check()

import random
from pathlib import Path

import numpy as np
import pytest
from documents import READER, shown
from helpers import column, conllu_of, lrtag, refused
from test_document_fuzzing import ROUNDS, damaged

from lrtag.errors import LrtagError
from lrtag.formats import documents, parallel, references
from lrtag.formats.streams import Source

USFM = """\\id MRK A test
\\h Mark
\\mt Mark
\\ip An introduction.
\\c 1
\\s A heading
\\p \\v 1 In the \\w well|lemma="x"\\w*\\f + \\fr 1:1 \\ft A note.\\f*, \\add a\\add* dog
\\s Another heading
\\q1 slept.\\x - \\xo 1:1 \\xt Psa 1\\x* \\v 2-3 It // woke~up \\rq Psa 2\\rq*
\\v 4a \\wj Go\\+nd od\\+nd*!\\wj* \\fig A dog|src="a.png"\\fig*
\\v 4b \\va 5\\va* \\qt-s |who="x"\\*Now\\qt-e\\*
\\v 5
"""
USX = """<usx version="3.0"><book code="MRK" style="id">A test</book><chapter number="1" style="c"/>
<para style="p"><verse number="1" style="v"/>In the <char style="w">well</char><note style="f">A
note.</note>, <char style="add">a</char> dog</para><para style="s">Another heading</para>
<para style="q1">slept.<verse eid="MRK 1:1"/><verse number="2-3"/>It <optbreak/>woke up</para>
<para style="p"><verse number="4a"/>Good! <verse number="4b"/>Now<verse eid="MRK 1:4b"/> Not
this.</para><chapter eid="MRK 1"/></usx>"""


def book(name, chapters, prefix="s"):
    """Each verse's word is its own reference, or what follows `=`, as in {1: "1 2-3 4=x"}."""
    text = f"\\id {name}\n"
    for chapter, verses in chapters.items():
        text += f"\\c {chapter}\n\\p\n"
        for verse in verses.split() if isinstance(verses, str) else map(str, verses):
            number, _, word = verse.partition("=")
            text += f"\\v {number} {prefix}{word or f'{name}{chapter}v{number}'}\n"
    return text


def pairs(source, target):
    found = []
    for part in parallel.stream(Source(source), Source(target)):
        for number in range(len(part)):
            sides = (side.take(np.array([number])).forms() for side in (part.source, part.target))
            found.append(tuple(map(" ".join, sides)))
    return found


@pytest.mark.parametrize("content", [USFM, USX, "\ufeff" + USFM.replace("\n", "\r\n")])
def test_only_verse_text_is_read(write, content):
    out = lrtag("convert", write("a.txt", content)).out
    assert " ".join(column(out, 1)) == "In the well , a dog slept . It woke up Good ! Now"
    assert references.COMMENT.findall(out) == ["MRK 1:1", "MRK 1:2-3", "MRK 1:4", "MRK 1:4"]


def test_verses_pair_by_reference_whatever_is_missing_or_bridged(write):
    Path("en").mkdir()
    write("en/a.usfm", book("JHN", {1: "1"}))
    write("en/b.SFM", book("MRK", {1: "1 2 3-4 5 7"}))
    write("en/c.usfm", book("LUK", {1: "1"}))
    write("en/notes.txt", "Not a book.")
    target = write("t.usfm", book("JHN", {1: "1"}, "t") + book("MRK", {1: "2-3 4 7 6"}, "t"))
    assert pairs("en", target) == [
        ("sMRK1v2 sMRK1v3-4", "tMRK1v2-3 tMRK1v4"),
        ("sMRK1v7", "tMRK1v7"),
        ("", "tMRK1v6"),
        ("sJHN1v1", "tJHN1v1"),
    ]
    write("en/d.usfm", book("MRK", {1: "1"}))
    assert "Keep one copy" in refused("convert", "en")


def test_english_and_original_numbers_are_mapped(write):
    english = book("MAL", {3: [17, 18], 4: "1=a 6=b"}) + book("PSA", {3: "1=c 8=d"})
    original = book("MAL", {3: "18=e 19=a 24=b"}, "t") + book("PSA", {3: "1=f 2=c 9=d"}, "t")
    assert pairs(write("en.usfm", english), write("t.usfm", original)) == [
        ("", "tf"), ("sc", "tc"), ("sd", "td"), ("sMAL3v18", "te"), ("sa", "ta"), ("sb", "tb")
    ]  # fmt: skip


def test_chapters_numbered_in_some_other_way_are_left_out_and_counted(write, caplog):
    source = write("en.usfm", book("MRK", {1: [44, 45], 2: [1, 28], 5: [1, 43]}))
    target = write("t.usfm", book("MRK", {1: [44, 46], 2: [1, 27], 5: [1]}, "t"))
    assert [pair for pair in pairs(source, target) if pair[0]] == [("sMRK5v1", "tMRK5v1")]
    assert "2 chapters differently, so these are left out: MRK 1, MRK 2." in caplog.text


def test_lines_are_named_by_a_list_beside_them(write):
    source = write("en.usfm", book("MRK", {1: "1 2 3 4"}))
    target = write("t.txt", "\none\n<range>\ntwo\n")
    assert "vref=vref.txt" in refused("align", source, target)
    wanted = [("sMRK1v2 sMRK1v3", "one"), ("sMRK1v4", "two")]
    write("vref.txt", "".join(f"MRK 1:{n}\r\n" for n in range(1, 5)))
    assert pairs(source, target) == wanted
    assert pairs(source, write("u.txt", "\none\n\n\n")) == [("sMRK1v2", "one")]
    assert pairs("u.txt", target) == [("", ""), ("one", "one"), ("", ""), ("", "two")]
    short = write("short.list", "MRK 1:1\n")
    assert "names only 1 verses" in refused("convert", target, "--read", f"vref={short}")


def test_a_range_joins_lines_on_both_sides_and_is_no_word(write):
    source, target = write("a.txt", "a\nb\nc\n<range>\ne\n"), write("b.txt", "A\n<range>\nC\nD\n\n")
    wanted = [("a b", "A"), ("", ""), ("c", "C D"), ("", ""), ("e", "")]
    assert pairs(source, target) == wanted
    assert shown(source, columns=[1]) == "a b c e"
    converted = write("a.conllu", lrtag("convert", source).out)
    assert pairs(converted, write("c.txt", "A\nB\nC\nD\nE\n"))[2] == ("c", "C D")


def test_a_tagged_bible_is_projected_through_a_pipe(write):
    sentences = {"1:3": "runs/VERB", "1:1": "dog/NOUN", "1:2": "big/ADJ"}
    tagged = "".join(f"# verse = MRK {verse}\n{conllu_of(s)}" for verse, s in sentences.items())
    target = write("t.usfm", "\\id MRK\n\\c 1\n\\p\n\\v 1-2 kuri nui\n\\v 3 sulo\n")
    links = write("links.txt", "0-0 1-1\n0-0\n")
    out = lrtag("project", "-", target, "--align", links, stdin=tagged).out
    assert column(out, 3) == ["NOUN", "ADJ", "VERB"]
    other = write("o.usfm", book("LUK", {1: "1"}))
    assert "no verse in common" in refused("project", "-", other, stdin=tagged)


def test_damaged_books_end_in_a_result_or_a_message(write):
    read = 0
    for seed in range(ROUNDS):
        path = write("a.usfm", damaged([USFM, USX][seed % 2], random.Random(seed)))
        try:
            read += bool(documents.load(Source(path), reader=READER))
        except LrtagError:
            continue
    assert read > ROUNDS / 5


@pytest.mark.parametrize(
    ("name", "verses"),
    [
        ("usfm/41MATTes.SFM", 23 - 4),  # four verses are empty
        ("usfm/rv-1peter.usfm.xz", 105),
        ("usfm/web-romans.usfm.xz", 434 - 1),  # 16:25 is only a footnote
        ("usfm/chinese-esther.usfm", 165),
        ("vref/apal-mark.txt", 116),
        ("vref/indonesian.txt", 73),
    ],
)
def test_published_books(shared, name, verses):
    out = lrtag("convert", shared / "data" / "formats" / name).out
    assert len(references.COMMENT.findall(out)) == verses
    assert not [
        form for form in column(out, 1) if "\\" in form or "|" in form or "range" in form[:6]
    ]

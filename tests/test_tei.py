import unicodedata

import pytest
from documents import holds, labelled, sentences_in, shown, tag_of, unchanged, words_in
from helpers import lrtag, refused
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree


def tei(body, prolog=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>{prolog}\n<TEI xmlns="http://www.tei-c.org/ns/1.0">'
        f"<teiHeader><title>Not this</title></teiHeader>\n<text><body>{body}</body></text></TEI>"
    )


def body_of(path):
    """The new markup, without its labels."""
    tree = etree.parse(path)
    etree.strip_attributes(tree, "pos", "resp", "join")
    return etree.tostring(tree, encoding="unicode").split("<body>")[1].split("</body>")[0]


def forms(path, **choices):
    return " | ".join(
        " ".join(w[1] for w in sentence) for sentence in sentences_in(path, **choices)
    )


def test_tokens_and_their_labels(write):
    path = write(
        "a.xml",
        tei(
            '<head>The editor</head><u who="#ana"><s xml:id="s1">\n'
            '<name><w lemma="kuri" msd="UPosTag=NOUN|Number=Plur" pos="N">ku<hi>ri</hi>\n'
            '<lb break="no"/>ma</w></name>\n'
            '<w join="right">du<w norm="de" pos="P"/><w norm="le"/></w>\n'
            "<choice><sic><w>slo</w></sic><corr><w>sulo</w></corr></choice><pc>.</pc></s></u>"
        ),
    )
    out = lrtag("convert", path).out
    assert "# sent_id = s1\n# speaker = ana\n# text = kurima dusulo.\n" in out
    assert "1\tkurima\tkuri\tNOUN\tN\tNumber=Plur\t_\t_\t_\t_\n2-3\tdu\t" in out
    result = labelled(path, ["upos", "feats", "lemma", "Supersense"])
    assert holds(result.read_bytes(), path.read_bytes())
    assert shown(result, columns=(2, 3, 4, 5)) == (
        "kuri/NOUN/N/Number=Plur de/ADJ/P/_ le/ADJ/_/_ sulo/VERB/_/_ ./PUNCT/PUNCT/_"
    )
    assert words_in(result)[0][9] == "Supersense=supersense<6>|Unchecked=Supersense"
    assert shown(labelled(path, replace="all")).startswith("kurima/NOUN")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "<p>Oni sulo. Wa!</p>",
            "<p><s><w>Oni</w> <w>sulo</w><pc>.</pc></s> <s><w>Wa</w><pc>!</pc></s></p>",
        ),
        (
            "<p><hi>O</hi>ni <name>Ku Ri</name></p>",
            "<p><s><w><hi>O</hi>ni</w> <name><w>Ku</w> <w>Ri</w></name></s></p>",
        ),
        (
            "<p><hi>wa o</hi>ni</p>",
            '<p><s><hi><w>wa</w> <w part="I">o</w></hi><w part="F">ni</w></s></p>',
        ),
        (
            '<l>su\n<lb break="no"/>lo<lb/>o</l>',
            '<l><s><w>su\n<lb break="no"/>lo</w><lb/><w>o</w></s></l>',
        ),
        (
            "<p>o<note>Ku</note> wa</p>",
            '<p><s part="I"><w>o</w></s><note><s><w>Ku</w></s></note> '
            '<s part="F"><w>wa</w></s></p>',
        ),
        (
            "<p><choice><sic>a</sic><corr>o</corr></choice></p>",
            "<p><choice><sic>a</sic><corr><s><w>o</w></s></corr></choice></p>",
        ),
        ("<p><s>O. Wa</s></p>", "<p><s><w>O.</w> <w>Wa</w></s></p>"),
        (
            "<p><![CDATA[o & wa]]><!-- a > b --></p>",
            "<p><s><w>o</w> <pc>&amp;</pc> <w>wa</w></s><!-- a > b --></p>",
        ),
        (
            "<sp><speaker>Ana</speaker><q>o</q><q>wa</q></sp>",
            "<sp><speaker>Ana</speaker><q><s><w>o</w></s></q><q><s><w>wa</w></s></q></sp>",
        ),
    ],
)
def test_running_text_gains_tokens_around_its_markup(write, before, after):
    path = write("a.xml", tei(before))
    result = labelled(path)
    assert body_of(result) == after
    assert forms(result) == forms(path)


def test_another_attribute_may_hold_the_part_of_speech(write):
    assert shown(write("a.xml", tei('<p><w ana="#n">kuri</w></p>')), "--read=pos=ana") == "kuri/n"


def test_notes_are_read_apart_or_skipped(write):
    path = write("a.xml", tei("<p>oni <note>see above</note>sulo<del>x</del></p>"))
    assert forms(path) == "oni sulo | see above"
    assert forms(path, skip="note") == "oni sulo"


def test_prefixes_encodings_and_entities(write):
    text = tei("<p>sé &wa; o</p>", '<!DOCTYPE TEI [<!ENTITY wa "wa &#331;a">]>')
    text = text.replace("UTF-8", "ISO-8859-1").replace("xmlns=", "xmlns:t=")
    for tag in ("TEI", "teiHeader", "text", "body", "p"):
        text = text.replace(f"<{tag}", f"<t:{tag}").replace(f"</{tag}>", f"</t:{tag}>")
    result = labelled(write("a.xml", text.replace("t:t:", "t:").encode("latin-1")))
    assert [w.text for w in etree.parse(result).iter("{http://www.tei-c.org/ns/1.0}w")] == [
        "sé",
        "wa",
        "ŋa",
        "o",
    ]


def test_nothing_outside_the_file_is_read(write):
    other = write("other.txt", "private")
    for prolog in (
        f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{other.as_uri()}">]>',
        '<!DOCTYPE TEI SYSTEM "other.txt">',
    ):
        assert "outside the file" in refused("convert", write("a.xml", tei("<p>&x;</p>", prolog)))


def test_entities_that_multiply_are_refused(write):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    text = tei("<p>&e9;</p>", f'<!DOCTYPE TEI [<!ENTITY e0 "{"o " * 200}">{entities}]>')
    assert "amplification" in refused("convert", write("a.xml", text))


def test_a_long_document_is_written_in_pieces(write):
    path = write("a.xml", tei("<div><p>Oni <hi>sulo</hi> wa.</p>\r\n</div>" * 3000))
    result = labelled(path)
    assert etree.parse(result).xpath("count(//*[@pos])") == 12_000
    assert holds(result.read_bytes(), path.read_bytes())


INLINE = [
    "<hi>{}</hi>",
    "<name>{}</name>",
    "<note>{}</note>",
    "<del>{}</del>",
    "<q>{}</q>",
    "<choice><orig>x</orig> <reg>{}</reg></choice>",
]
PIECES = [
    "a",
    "Bo",
    "e\u0301",
    " ",
    "\n",
    ". ",
    ",",
    "&amp;",
    "<lb/>",
    '<lb break="no"/>',
    "<!--c-->",
    "<g>ŋ</g>",
]
MIXED = st.recursive(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join),
    lambda inner: st.lists(
        inner | st.builds(str.format, st.sampled_from(INLINE), inner), min_size=1, max_size=4
    ).map("".join),
    max_leaves=8,
)


def test_any_mixed_content_keeps_its_text_and_markup(write):
    @given(MIXED)
    def check(content):
        path = write("a.xml", tei(f"<p>O {content}</p>"))
        assert unchanged(path) == path.read_bytes()
        result = labelled(path)
        tree = etree.parse(result)
        assert not tree.xpath("//*[local-name()='s']//*[local-name()='s']")
        etree.strip_tags(tree, "{*}s", "{*}w", "{*}pc")
        assert etree.tostring(tree, method="c14n") == etree.tostring(
            etree.parse(path), method="c14n"
        )
        before = [unicodedata.normalize("NFC", word[1]) for word in words_in(path)]
        assert [word[1:4:2] for word in words_in(result)] == [(f, tag_of(f)) for f in before]

    check()

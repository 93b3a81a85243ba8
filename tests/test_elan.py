import pympi
import pytest
from documents import holds, labelled, shown, tag_of, unchanged, words_in
from helpers import lrtag, refused
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

TYPES = {
    "top": None,
    "parts": "Symbolic_Subdivision",
    "one": "Symbolic_Association",
    "timed": "Time_Subdivision",
}


def tier(name, annotations, parent=None, type="top", speaker=None):
    """An annotation is (id, value), then two slots, or its parent and any predecessor."""
    node = etree.Element("TIER", TIER_ID=name, LINGUISTIC_TYPE_REF=type)
    node.attrib.update(
        {k: v for k, v in {"PARENT_REF": parent, "PARTICIPANT": speaker}.items() if v}
    )
    is_timed = type in ("top", "timed")
    names = (
        ("TIME_SLOT_REF1", "TIME_SLOT_REF2")
        if is_timed
        else ("ANNOTATION_REF", "PREVIOUS_ANNOTATION")
    )
    for identifier, value, *links in annotations:
        tag = "ALIGNABLE_ANNOTATION" if is_timed else "REF_ANNOTATION"
        inner = etree.SubElement(
            etree.SubElement(node, "ANNOTATION"), tag, ANNOTATION_ID=identifier
        )
        inner.attrib.update(dict(zip(names, links, strict=False)))
        etree.SubElement(inner, "ANNOTATION_VALUE").text = value
    return etree.tostring(node, encoding="unicode")


def eaf(*tiers, header='<HEADER TIME_UNITS="milliseconds"/>'):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>' for n in range(9))
    types = "".join(
        f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="{name}"'
        + f' CONSTRAINTS="{kind}"' * bool(kind)
        + "/>"
        for name, kind in TYPES.items()
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT AUTHOR="" VERSION="3.0" '
        'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="x">'
        f'{header}<TIME_ORDER>{slots}<TIME_SLOT TIME_SLOT_ID="u1"/><TIME_SLOT TIME_SLOT_ID="u2"/>'
        f"</TIME_ORDER>\n  {''.join(tiers)}{types}</ANNOTATION_DOCUMENT>\n"
    )


ANA = tier("Ana", [("a1", "Kuri sulo.", "t0", "t2"), ("a2", "", "t2", "t3")], speaker="Ana")
BEN = tier("Ben", [("a70", "Oni, wanu!", "t1", "t4")], speaker="Ben")
GLOSSED = eaf(
    tier("ref@A", [("r1", "well.001", "t0", "t2"), ("r2", "well.002", "t3", "t4")]),
    tier("tx@A", [("x1", "kurima sulo", "r1"), ("x2", "oni", "r2")], "ref@A", "one"),
    tier("ft@A", [("f1", "Dogs run.", "r1")], "ref@A", "one"),
    tier("wd@A", [("w2", "sulo", "x1", "w1"), ("w1", "kurima", "x1")], "tx@A", "parts"),
    tier("mb@A", [("m1", "kuri", "w1"), ("m2", "-ma", "w1", "m1")], "wd@A", "parts"),
    tier("ge@A", [("g1", "wild dog", "m1"), ("g2", "-PL", "m2")], "mb@A", "one"),
    tier("ps@A", [("p1", "n", "m1"), ("p2", "-sfx", "m2")], "mb@A", "one"),
)


def labels_by_pympi(path, name):
    file = pympi.Elan.Eaf(str(path))
    return [value for _, value, *_ in file.tiers[name][1].values()]


def test_interlinear_tiers(write):
    out = lrtag("convert", write("a.eaf", GLOSSED)).out
    for line in ("sent_id = well.001", "speaker = A", "end_ms = 2000", "translation = Dogs run."):
        assert f"# {line}\n" in out
    assert "1\tkurima\t_\tn\t_\t_\t_\t_\t_\tMSeg=kuri-ma|MGloss=wild.dog-PL\n2\tsulo\t" in out


def test_each_speaker_gains_words_and_labels(write):
    stale = '<HEADER><PROPERTY NAME="lastUsedAnnotationId">2</PROPERTY></HEADER>'
    path = write("a.eaf", eaf(ANA, BEN, header=stale))
    result = labelled(path, ["upos", "lemma"])
    assert shown(result) == "Kuri/VERB sulo/VERB ./PUNCT Oni/NOUN ,/PUNCT wanu/VERB !/PUNCT"
    assert labels_by_pympi(result, "words@Ben") == ["Oni", ",", "wanu", "!"]
    assert labels_by_pympi(result, "lemma-guess@Ana") == ["kuri", "sulo", "."]
    tree = etree.parse(result)
    ids = tree.xpath("//@ANNOTATION_ID")
    assert len(ids) == len(set(ids)) == 3 + 21
    assert tree.findtext(".//PROPERTY") == "91"
    assert set(tree.xpath("//CONSTRAINT/@STEREOTYPE")) == {TYPES["parts"], TYPES["one"]}


def test_a_persons_tiers_stay_and_ours_are_renewed_only_on_request(write):
    path = write("a.eaf", GLOSSED)
    first = labelled(path, tags=("n", "v", "adv"))
    assert holds(first.read_bytes(), path.read_bytes())
    assert shown(first) == "kurima/n sulo/v oni/n"
    assert ["Unchecked" in word[9] for word in words_in(first)] == [False, True, True]
    assert labelled(first, tags=("v", "n", "adv")).read_bytes() == first.read_bytes()
    assert (
        shown(labelled(first, tags=("v", "n", "adv"), replace="guesses")) == "kurima/n sulo/n oni/v"
    )
    signed = write(
        "b.eaf",
        first.read_text().replace(
            'ANNOTATOR="lrtag" LINGUISTIC_TYPE_REF="lrtag-labels"',
            'ANNOTATOR="A" LINGUISTIC_TYPE_REF="lrtag-labels"',
        ),
    )
    assert shown(signed) == "kurima/n sulo/v oni/n"
    assert "Unchecked" not in lrtag("convert", signed).out


def test_words_in_time_follow_slots_without_times(write):
    words = [("w3", "oni", "u1", "t2"), ("w1", "kuri", "t0", "u2"), ("w2", "sulo", "u2", "u1")]
    text = tier("one", [("a1", "kuri sulo oni", "t0", "t2"), ("a2", "wanu", "t2", "t3")])
    parts = tier("two", [*words, ("w4", "wanu", "t2", "t3")], "one", "timed")
    assert shown(write("a.eaf", eaf(parts, text)), columns=(0, 1)) == "1/kuri 2/sulo 3/oni 1/wanu"


def test_tiers_named_as_flex_names_them(write):
    tiers = [
        tier("A_phrase-segnum-en", [("a1", "1", "t0", "t2")], speaker="A"),
        tier("A_phrase-gls-en", [("f", "Dog.", "a1")], "A_phrase-segnum-en", "one"),
        tier("A_word-txt-qaa-x-pos", [("w", "kuri", "a1")], "A_phrase-segnum-en", "parts"),
        tier("A_word-gls-en", [("g", "dog", "w")], "A_word-txt-qaa-x-pos", "one"),
        tier("A_word-pos-en", [("p", "n", "w")], "A_word-txt-qaa-x-pos", "one"),
    ]
    assert shown(write("a.eaf", eaf(*tiers)), columns=(1, 3, 9)) == "kuri/n/Gloss=dog"


def test_a_doubtful_tier_is_for_the_user_to_choose(write):
    one, two = (tier(n, [(n, text, "t0", "t2")]) for n, text in (("qaa", "kuri"), ("eng", "dog")))
    path = write("a.eaf", eaf(one, two))
    assert "'qaa' ('kuri'), 'eng' ('dog'). Choose with --read" in refused("convert", path)
    assert shown(path, "--read", "text=q*") == "kuri/_"
    assert shown(labelled(path, read={"text": "qaa"})) == "kuri/VERB"
    assert "There are: 'qaa', 'eng'" in refused("convert", path, "--read", "text=tx")
    assert shown(write("b.eaf", eaf(one, two.replace('"eng"', '"Translation"')))) == "kuri/_"


@pytest.mark.parametrize(
    ("fault", "message"),
    [(tier("a", [("a1", "x", "t0", "t99")]), "no time slot"), (tier("a", [], "a"), "PARENT_REF")],
)
def test_broken_links_are_named(write, fault, message):
    assert message in refused("convert", write("a.eaf", eaf(fault)))


def test_any_utterance_comes_back_labelled(write):
    @given(
        st.lists(
            st.text("abé\u0301ŋ <&\"'.,\n", min_size=1).filter(str.strip), min_size=1, max_size=3
        )
    )
    def check(texts):
        annotations = [(f"a{n}", text, f"t{n}", f"t{n + 1}") for n, text in enumerate(texts)]
        path = write("a.eaf", eaf(tier("tx", annotations)))
        assert unchanged(path) == path.read_bytes()
        result, forms = labelled(path), [word[1] for word in words_in(path)]
        assert [word[1:4:2] for word in words_in(result)] == [(f, tag_of(f)) for f in forms]
        assert labels_by_pympi(result, "pos-guess@tx") == list(map(tag_of, forms))

    check()

import pytest
from documents import holds, labelled, shown, unchanged, words_in
from helpers import lrtag, refused
from lxml import etree

from lrtag.data.fields import GLOSS, POS, is_unchecked
from lrtag.errors import DataError, UsageError
from lrtag.formats import documents, registry
from lrtag.formats.streams import Source

OWN = ("n", "v", "adv")
GUESS = ' analysisStatus="guess"'


def item(type, value, lang="en", more=""):
    return f'<item type="{type}" lang="{lang}"{more}>{value}</item>'


def word(form, *children, guid=' guid="g"'):
    return f"<word{guid}>{item('txt', form, 'qaa')}{''.join(children)}</word>"


def morphemes(*morphs, more=""):
    parts = (
        f'<morph type="{type}">{item("txt", form, "qaa")}{item("cf", form, "qaa")}'
        f"{item('gls', gloss)}{item('msa', category)}</morph>"
        for type, form, gloss, category in map(str.split, morphs)
    )
    return f"<morphemes{more}>{''.join(parts)}</morphemes>"


def document(*words, phrase=None):
    phrase = phrase or f"<words>{''.join(words)}</words>{item('gls', 'A translation.')}"
    return (
        '\ufeff<?xml version="1.0" encoding="utf-8"?>\r\n<document version="2"><interlinear-text>'
        f"{item('title', 'The well')}<paragraphs><paragraph><phrases>\r\n"
        f'<phrase guid="p" speaker="Ana" begin-time-offset="40">'
        f"{item('segnum', 1)}{phrase}</phrase>"
        '</phrases></paragraph></paragraphs><languages><language lang="qaa" vernacular="true"/>'
        '<language lang="en"/></languages></interlinear-text></document>'
    )


DOGS = morphemes("stem kuri dog n", "suffix -ma PL n:Any", "enclitic =ka TOP prt")
STOP = f"<word>{item('punct', '.', 'qaa')}</word>"
EVERY_KIND = document(
    word("kurimaka", DOGS, item("gls", "dogs"), item("pos", "n")),
    word("sulo", item("gls", "runs")),
    word("tika", morphemes("stem tika now adv")),
    word("wanu"),
    word("pelot", morphemes("stem pelot eat v", more=GUESS), item("pos", "v")),
    word("oni", item("gls", "he", more=GUESS)),
    STOP,
)


def imported(path):
    """What FLEx's importer would keep of each word, as its source says, and mark as approved."""
    kept = []
    for node in etree.parse(path).iterfind(".//words/word"):
        bundle = node.find("morphemes")
        glosses = [i.text for i in node.findall("item[@type='gls']") if not i.get("analysisStatus")]
        morphs = [i.text for i in node.findall("morphemes/morph/item[@type='txt']")]
        is_dropped = bundle is not None and bundle.get("analysisStatus")
        if is_dropped or not (glosses or morphs):
            kept.append(None)
        else:
            kept.append((morphs, glosses, [i.text for i in node.findall("item[@type='pos']")]))
    return kept


def test_analyses_and_notes_are_read(write):
    out = lrtag("convert", write("a.flextext", EVERY_KIND)).out
    for line in (
        "sent_id = The_well-1",
        "speaker = Ana",
        "begin_ms = 40",
        "text_en = A translation.",
    ):
        assert f"# {line}\n" in out
    assert "kurimaka\tkuri\tn\t_\t_\t_\t_\t_\tMSeg=kuri-ma=ka|MGloss=dog-PL=TOP|Gloss=dogs\n" in out
    assert "# text = kurimaka sulo tika wanu pelot oni.\n" in out


def test_guesses_are_not_gold_until_the_user_says_so(write):
    path = write("a.flextext", EVERY_KIND)
    for choices, fifth in (({}, None), ({"guesses": "checked"}, "v")):
        (batch,) = documents.stream(Source(path, choices=choices))
        assert POS.read(batch) == ["n", None, None, None, fifth, None, "PUNCT"]


def test_a_stems_category_serves_where_words_have_none(write):
    derived = morphemes("stem sulo run v", "suffix -ti NMLZ v>n")
    assert (
        shown(write("a.xml", document(word("kurimaka", DOGS), word("suloti", derived))))
        == "kurimaka/n suloti/_"
    )


def test_two_writing_systems_need_a_choice(write):
    text = document(
        word("kuri", item("txt", "кури", "qaa-Cyrl"), item("pos", "n"), item("pos", "s", "es"))
    )
    path = write(
        "a.flextext",
        text.replace('<language lang="en"/>', '<language lang="qaa-Cyrl" vernacular="true"/>'),
    )
    assert "vernacular=qaa or --read" in refused("convert", path)
    assert "analysis=es" in refused("convert", path, "--read", "vernacular=qaa-Cyrl")
    assert shown(path, "--read", "vernacular=qaa-Cyrl", "--read", "analysis=es") == "кури/s"
    assert "vernacular=qaa" in refused("convert", path, "--read", "vernacular=fr")


@pytest.mark.parametrize("replace", ["", "guesses", "all"])
def test_by_default_an_import_neither_erases_nor_approves_anything(write, replace):
    path = write("a.flextext", EVERY_KIND)
    result = labelled(path, ["upos", "feats", "lemma", "gloss", "Gloss"], OWN, replace=replace)
    assert imported(result) == imported(path)
    assert unchanged(path) == path.read_bytes()
    assert replace or holds(result.read_bytes(), path.read_bytes())
    words = words_in(result)
    assert [w[3] for w in words] == ["n", "v", "v", "v", "adv" if replace else "v", "n", "PUNCT"]
    assert is_unchecked(words[1][9], "upos")
    assert "MSeg=wanu-a|MGloss=***-PL" in words[3][9]
    assert labelled(result, tags=OWN).read_bytes() == result.read_bytes()


def test_guessed_morphs_never_unlink_an_analysis_that_the_export_left_out(write):
    result = labelled(write("a.flextext", document(word("wanu"))), ["gloss"])
    assert b"<morphemes" not in result.read_bytes()
    assert "MSeg=wanu-a" in words_in(result)[0][9]


def test_approve_hands_over_categories_that_flex_keeps(write):
    path = write("a.flextext", EVERY_KIND)
    result = labelled(path, tags=OWN, approve="yes")
    assert imported(result) == [
        imported(path)[0],
        ([], ["runs"], ["v"]),
        (["tika"], ["(lrtag)"], ["v"]),
        *[([], ["(lrtag)"], [label]) for label in "vvn"],
        None,
    ]
    # On a merge, FLEx ignores the category of a word whose guid it knows.
    assert len(etree.parse(result).findall(".//word[@guid]")) == 1
    (batch,) = documents.stream(Source(result))
    assert POS.read(batch) == ["n", *[None] * 5, "PUNCT"]


def test_approve_takes_only_the_projects_categories(write):
    path = write("a.flextext", EVERY_KIND)
    with pytest.raises(UsageError, match="categories=TABLE"):
        labelled(path, approve="yes")
    with pytest.raises(DataError, match="'VERB' is missing"):
        labelled(path, approve="yes", categories=str(write("map.tsv", "NOUN\tn\n")))
    table = write("map.tsv", "NOUN\tn\nVERB\tv\nADJ\tadj\n")
    result = labelled(path, approve="yes", categories=str(table))
    assert [kept[2] for kept in imported(result)[:-1]] == [["n"], *[["v"]] * 3, ["adj"], ["n"]]


@pytest.mark.parametrize(
    "phrase",
    [
        item("txt", "Wanu, oni.", "qaa") + "<words/>",
        item("txt", "Wanu, oni.", "qaa"),
        f"<words>{word('Wanu, oni.', guid='')}</words>",
    ],
)
def test_a_phrase_without_words_gains_them(write, phrase):
    result = labelled(write("a.flextext", document(phrase=phrase)))
    assert shown(result) == "Wanu/VERB ,/PUNCT oni/NOUN ./PUNCT"
    assert etree.parse(result).findtext(".//phrase/item[@type='txt']") == "Wanu, oni."


def test_check_and_info_read_it_too(write):
    path = write("a.flextext", EVERY_KIND)
    assert "1 sentences, 7 words; errors: 0" in lrtag("check", path).err
    assert {"words\t7", "guessed upos\t1", "vernacular\tqaa"} < {
        *lrtag("info", path).out.split("\n")
    }
    assert "line 3: this is not well-formed" in refused("check", write("b.xml", EVERY_KIND[:-9]))


def test_text_in_runs(write):
    runs = "\n <run lang='qaa'>ku</run>\n <run lang='qaa'>ri</run>\n"
    assert shown(write("a.flextext", document(word(runs)))) == "kuri/_"


def entry(form, category="", more="", attributes=""):
    gloss = f'<gloss lang="en"><text>a {category}</text></gloss>'
    sense = f'<sense><subsense>{gloss}<grammatical-info value="{category}"/></subsense></sense>'
    unit = f'<lexical-unit><form lang="qaa"><text>{form}</text></form></lexical-unit>'
    return f'<entry id="{form}"{attributes}>{unit}{more}{sense * bool(category)}</entry>'


def test_a_lift_lexicon(write):
    trait = '<trait name="variant-type" value="Spelling"/>'
    variant = f'<relation type="_component-lexeme" ref="sulo">{trait}</relation>'
    entries = [
        entry(
            "Ku<span>ri</span>",
            "Noun",
            '<variant><form lang="qaa"><text>kur</text></form></variant>',
            ' id2="x"',
        ).replace('id="Ku<span>ri</span>"', ""),
        entry("sulo", "Verb"),
        entry("sul", more=variant),
        entry("ma", "Noun", '<trait name="morph-type" value="suffix"/>'),
        entry("old", "Noun", attributes=' dateDeleted="2020-01-01"'),
    ]
    path = write("a.lift", f'<lift version="0.13">{"".join(entries)}</lift>')
    noun, verb = {"Noun": 1}, {"Verb": 1}
    assert registry.read_lexicon(Source(path)) == {
        "kuri": noun,
        "kur": noun,
        "sulo": verb,
        "sul": verb,
    }
    assert registry.read_lexicon(Source(path), GLOSS)["-ma"] == {"a Noun": 1}
    write(
        "a.lift-ranges",
        '<lift-ranges><range id="grammatical-info"><range-element id="Noun"><abbrev>'
        '<form lang="en"><text>n</text></form></abbrev></range-element></range></lift-ranges>',
    )
    assert registry.read_lexicon(Source(path))["kuri"] == {"n": 1}

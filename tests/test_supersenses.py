import json
import re

import pytest
from helpers import column, conllu_of, lrtag, refused

SGML = """<contextfile concordance=brown>
<context filename=br-x01 paras=yes>
<p pnum=1><s snum=1>
<wf cmd=done rdf=person pos=NNP lemma=person wnsn=1 lexsn=1:03:00:: pn=person>Ada_Vos</wf>
<wf cmd=done pos=VB lemma=feed wnsn=2;1 lexsn=2:34:01::;2:34:00::>fed</wf>
<wf cmd=ignore pos=DT>the</wf>
<wf cmd=done pos=JJ lemma=old wnsn=1 lexsn=3:00:02::>old</wf>
<wf cmd=done pos=NN lemma=goose wnsn=1 lexsn=1:05:00::>geese</wf>
<punc>&amp;</punc>
</s></p></context></contextfile>
"""


@pytest.fixture
def wordnet(write):
    write("data.noun", "  licence\n00000010 05 n 01 goose\n00000020 18 n 01 goose\n")
    write("index.noun", "  licence\ngoose n 2 0 2 0 00000010 00000020\n")
    write("noun.exc", "geese goose\n")
    write("data.verb", "00000010 35 v 01 carry\n")
    write("index.verb", "carry v 1 0 1 0 00000010\ncarry_out v 1 0 1 0 00000010\n")


def with_misc(*cells):
    return conllu_of(" ".join(f"w/_/_/_/{cell}" for cell in cells))


@pytest.mark.parametrize("xml", [False, True])
def test_semcor_is_read_as_princeton_and_nltk_ship_it(xml):
    text = re.sub(r"=([^ >]+)", r'="\1"', SGML) if xml else SGML
    found = lrtag("convert", stdin=text).out
    assert column(found, 1) == ["Ada", "Vos", "fed", "the", "old", "geese", "&"]
    assert column(found, 3) == ["PROPN", "PROPN", "VERB", "DET", "ADJ", "NOUN", "PUNCT"]
    classes = [cell.partition("|")[0].removeprefix("Supersense=") for cell in column(found, 9)]
    assert classes == [*["noun.person"] * 2, "verb.consumption", "_", "adj.all", "noun.animal", "_"]
    assert "cut short" in refused("convert", stdin=text.partition("<punc>")[0])


def test_sense_keys_and_synsets_become_supersenses(wordnet):
    text = with_misc("SenseKey=goose%1:05:00::", "Synset=goose.n.02", "Synset=00000010-v", "_")
    found = column(lrtag("convert", "--wordnet", ".", stdin=text).out, 9)
    classes = [cell.partition("Supersense=")[2] for cell in found]
    assert classes == ["noun.animal", "noun.person", "verb.contact", ""]
    assert "line 2" in refused("convert", "--supersenses", stdin=text)


def test_princetons_offsets_are_found_in_debians_wordnet(wordnet, write):
    write("data.verb", "00613036 31 v 01 forget\n00700000 32 v 01 say\n00700018 35 v 01 carry\n")
    text = with_misc("Synset=00613018-v", "Synset=00700000-v")
    found = column(lrtag("convert", "--wordnet", ".", stdin=text).out, 9)
    assert [cell.rpartition("=")[2] for cell in found] == ["verb.cognition", "verb.contact"]


def test_a_word_that_semcor_has_yet_to_tag_is_not_annotated():
    text = "<contextfile a=b><s snum=1><wf cmd=tag pos=NN>dog</wf><punc>.</punc></s>"
    assert column(lrtag("convert", stdin=text).out, 9) == ["Unknown=Supersense", "_"]


def test_a_wordnet_lexicon_has_inflected_forms_and_ranks_senses(wordnet):
    rows = [line.split("\t") for line in lrtag("convert", ".").out.splitlines()]
    weights = {(word, label): float(weight) for word, label, weight in rows}
    assert weights["geese", "noun.animal"] > weights["geese", "noun.person"] > 0
    assert {"carries", "carried", "carrying", "carried out"} <= {word for word, _ in weights}


def test_tags_are_mapped_by_table_or_to_the_twelve(write):
    text = conllu_of("a/AUX b/PROPN c/PUNCT d")
    assert column(lrtag("convert", "--petrov", stdin=text).out, 3) == ["VERB", "NOUN", ".", "_"]
    write("map", "aux;V\nPROPN;N\n")
    assert "line 3" in refused("convert", "--map", "map", stdin=text)
    write("map", "aux;V\nPROPN;N\nPUNCT;P\n")
    assert column(lrtag("convert", "--map", "map", stdin=text).out, 3) == ["V", "N", "P", "_"]


def test_supersense_scores_leave_out_the_catch_all_and_accept_several_answers(write):
    act, time = "Supersense=noun.act", "Supersense=noun.time"
    gold = f"{act},noun.time", f"{act}|Mwe=B", f"{act}|Mwe=I", "Supersense=adj.all", "_", time
    write("gold", with_misc(*gold))
    write("pred", with_misc(time, act, time, "_", act, "_"))
    options = "eval", "gold", "pred", "--field", "Supersense", "--json"
    score = json.loads(lrtag(*options).out)
    assert (score["precision"], score["recall"], score["accuracy"]) == (0.5, 0.5, 0.5)
    assert score["catch_all"] == {"words": 2, "accuracy": 0.5}
    assert json.loads(lrtag(*options, "--labelled-only").out)["accuracy"] == pytest.approx(2 / 3)


def test_a_comma_parts_answers_in_no_other_field(write):
    write("gold", conllu_of("a/_/, b/_/N,V"))
    write("pred", conllu_of("a/_/, b/_/N"))
    assert json.loads(lrtag("eval", "gold", "pred", "--field=xpos", "--json").out)["correct"] == 1

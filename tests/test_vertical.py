from xml.sax.saxutils import escape

from documents import labelled, sentences_in, shown, tag_of, unchanged, words_in
from helpers import lrtag, refused
from hypothesis import given
from hypothesis import strategies as st

CORPUS = """<?xml version="1.0"?>
<doc id="well" title="A & B">
<sp who="Ana">
<s id="s1">
Kurima\tkuri\tN
<\t<\tSYM
sulo&apos;\tsulo\tV
<g/>
.\t.\tF
</s>
</sp>
</doc>
"""


def test_columns_are_told_by_their_content(write):
    out = lrtag("convert", write("corpus.txt", CORPUS)).out
    assert "# newdoc id = well\n# sent_id = s1\n# speaker = Ana\n# text = Kurima < sulo'.\n" in out
    assert "1\tKurima\tkuri\tN\t" in out


def test_two_columns_of_tags_need_a_choice(write):
    path = write("a.vrt", "kuri\tN\tNn\nsulo\tV\tVi\n")
    assert "columns=word,pos" in refused("convert", path)
    assert shown(path, "--read", "columns=word,-,pos") == "kuri/Nn sulo/Vi"
    assert "has 3 columns" in refused("convert", path, "--read", "columns=word,kind", status=2)


def test_guesses_get_a_last_column_and_a_name(write):
    path = write("a.vrt", CORPUS.replace("\n", "\r\n"))
    result = labelled(path)
    lines = result.read_bytes().decode().split("\r\n")
    assert lines.pop(1) == "<!-- #vrt positional-attributes: word lemma pos upos-guess -->"
    assert lines[4] == "Kurima\tkuri\tN\tNOUN"
    assert [line.rpartition("\t")[0] or line for line in lines] == CORPUS.split("\n")
    assert words_in(result)[0][3:5] == ("NOUN", "N")
    assert words_in(result)[0][9] == "Unchecked=upos"
    again = labelled(result, ["upos", "feats"], tags=("X", "X", "X"), replace="guesses")
    assert again.read_text().count("#vrt") == 1
    assert shown(again, columns=(3, 5)).split()[2] == "X/Case=Acc|Number=Sing"


def test_a_corpus_that_is_tagged_already_gains_nothing(write):
    path = write("a.vrt", CORPUS)
    assert labelled(path, tags=("N", "V", "SYM", "F")).read_bytes() == path.read_bytes()


def test_without_sentence_tags_final_marks_end_sentences(write):
    path = write("a.vert", "<p>\no\n!\n)\nwa\n</p>\n<p>\nku\n</p>")
    assert list(map(len, sentences_in(path))) == [3, 1, 1]


def test_any_tokens_come_back_labelled(write):
    token = st.text("aŋ<&. ", min_size=1, max_size=4).filter(lambda t: t == " ".join(t.split()))

    @given(st.lists(st.lists(token, min_size=1, max_size=4), min_size=1, max_size=3))
    def check(sentences):
        lines = ("<s>\n" + "".join(escape(t) + "\n" for t in s) + "</s>" for s in sentences)
        path = write("a.vrt", "\n".join(lines))
        assert unchanged(path) == path.read_bytes()
        found = [[word[1:4:2] for word in sentence] for sentence in sentences_in(labelled(path))]
        assert found == [[(t, tag_of(t)) for t in sentence] for sentence in sentences]

    check()

import subprocess
import unicodedata

import conllu as reference
import pytest
from helpers import BIN, chopped, column, conllu_of, lrtag, refused, row
from hypothesis import given
from hypothesis import strategies as st

from lrtag.data.fields import Field
from lrtag.errors import DataError
from lrtag.formats import conllu, documents, text
from lrtag.formats.conllu_check import Check

FORMS = st.sampled_from(["a", "Öl", "#", "_", "3 000", "x\u2028y", "ọ̀rọ̀", "1-2", "語", "a\u00a0b"])


@st.composite
def conllu_texts(draw):
    lines = []
    for _ in range(draw(st.integers(1, 4))):
        lines += draw(st.lists(st.sampled_from(["# free\ttext\n", "#\n", "# a = b\n"]), max_size=2))
        length, covered = draw(st.integers(1, 6)), 0
        for number in range(length + 1):
            if covered < number < length and draw(st.booleans()):
                covered = number + 1
                lines.append(row(f"{number}-{covered}", draw(FORMS), misc="SpaceAfter=No"))
            if number:
                lines.append(
                    row(number, draw(FORMS), "X", misc=draw(st.sampled_from(["_", "A=b=c"])))
                )
            lines += [
                row(f"{number}.{k + 1}", "gap") for k in range(draw(st.sampled_from([0, 0, 2])))
            ]
        lines.append("\n")
    return "".join(lines)


def copied(source):
    return "".join(map(conllu.render, documents.stream(source, layout="conllu")))


@given(conllu_texts(), st.integers(1, 300))
def test_reading_and_writing_loses_nothing(content, size):
    assert copied(chopped(content, size)) == content
    assert list(Check(chopped(content, size)).problems()) == []


@given(conllu_texts())
def test_words_are_those_that_the_conllu_package_finds(content):
    expected = [
        [token["form"] for token in sentence if isinstance(token["id"], int)]
        for sentence in reference.parse(content)
    ]
    corpus = documents.load(chopped(content)).corpus
    assert [corpus.sentence(number) for number in range(len(corpus))] == expected


@given(conllu_texts(), st.integers(1, 60))
def test_windows_and_spreadsheet_habits_change_nothing(content, size):
    saved = "\ufeff\n" + content.replace("\n\n", "\n\t\t\n\n").replace("X\t_\t_\t", "X\t\t\t")
    clean = documents.load(chopped(content)).corpus
    found = documents.load(chopped(saved.replace("\n", "\r\n").rstrip("\r\n"))).corpus
    assert (found.forms(), found.offsets.tolist()) == (clean.forms(), clean.offsets.tolist())
    assert copied(chopped("\ufeff" + content.replace("\n", "\r\n")[:-4], size)) == content


@given(conllu_texts(), st.data())
def test_damaged_files_are_refused_exactly_when_check_finds_something_fatal(content, data):
    place = data.draw(st.integers(0, len(content) - 1))
    patch = data.draw(st.sampled_from(["", "\t", "\n", "\n\n", "#", "7", "-", ".", " "]))
    damaged = content[:place] + patch + content[place + data.draw(st.integers(0, 30)) :]
    fatal = [p.line for p in Check(chopped(damaged)).problems() if p.severity == "fatal"]
    try:
        readable = bool(copied(chopped(damaged)))
    except DataError:
        readable = False
    assert readable == (not fatal)


@pytest.mark.parametrize(
    ("bad", "line", "words"),
    [
        (row(1, "a") + "2\tb\t_\n", 2, "has 3"),
        (row(1, "a") + row(2, "b").replace("\t", "  "), 2, "spaces"),
        (row(1, "a").replace("\t", ","), 1, "commas"),
        (row(1, "a") + row(3, "b") + row(4, "c"), 2, "2 is due"),
        (row(1, "a") + row(1, "b"), 2, "blank line"),
        (row(1, "a") + "# late\n" + row(2, "b"), 2, "comment inside"),
        (row("1-3", "a") + row(1, "a") + row(2, "b"), 1, "range 1-3"),
        (row(1, "a") + row("2.1", "b"), 2, "1.1"),
        (row(1, ""), 1, "FORM is empty"),
        ("My corpus\n" + row(1, "a"), 1, "start it with #"),
        ("# global.columns = ID FORM UPOS\n1\ta\tX\n", 1, "Plus"),
        (row(1, "a") + "\n# sent_id = 2\n", 3, "cut short"),
    ],
)
def test_faults_are_named_with_their_line(bad, line, words):
    with pytest.raises(DataError, match=f"input, line {line}: .*{words}"):
        documents.load(chopped(bad))


def test_check_lists_every_problem_once(write):
    lines = [row(1, "a", "NUON"), row(3, "b"), row(4, "c", feats="x"), "\n", "1\td\n", row(2, "e ")]
    report = lrtag("check", write("in.conllu", "".join(lines) + "\n"), status=1).err
    places = [line.split(":")[1] for line in report.splitlines() if ": error: " in line]
    assert places[:-1] == ["1", "2", "3", "5", "6"]
    assert "errors: 0, warnings: 1" in lrtag("check", stdin=row(1, "a")).err


@given(
    st.lists(st.lists(st.sampled_from(["a", "#", "1", "b\u00a0c", "d\u2028e"]), max_size=4)).filter(
        any
    ),
    st.integers(1, 40),
)
def test_text_comes_back_from_conllu_with_its_empty_lines(lines, size):
    content = "".join(" ".join(words) + "\n" for words in lines)
    converted = "".join(map(conllu.render, documents.stream(chopped(content, size), layout="text")))
    assert "".join(text.render(documents.stream(chopped(converted)))) == content


def test_converted_text_is_valid_for_the_official_validator(write):
    odd = unicodedata.normalize("NFD", "\ufeff# één\t\u00a0twee\u3000  \u00a0 3\u00a0000\r\n\r\nx")
    lrtag("convert", "-o", "out.conllu", stdin=odd)
    with open("out.conllu", encoding="utf-8") as result:
        assert column(result.read(), 1) == ["#", "één", "twee", "_", "3\u00a0000", "x"]
    subprocess.run([BIN / "udvalidate", "--lang", "ud", "--level", "1", "out.conllu"], check=True)


def test_a_form_with_a_space_stays_one_word_in_text():
    assert lrtag("convert", "--to", "text", stdin=row(1, "3 000")).out == "3\u00a0000\n"


@pytest.mark.parametrize("content", ["1\tIn the beginning\n2\tand so on\n", "# one\n1 2 3\n"])
def test_text_that_resembles_conllu_is_text(content):
    assert documents.load(chopped(content)).from_text


def test_labels_are_read_as_people_type_them():
    cells = ["Supersense=Noun.Food", "supersense=noun.tops", "Supersense=adj.all", "_"]
    cells += ["Unknown=feats,Supersense", "Unknown=Supersense|Supersense=verb.body"]
    content = "".join(row(i, "a", " noun", misc=misc) for i, misc in enumerate(cells, 1))
    (sentences,) = documents.stream(chopped(content))
    assert Field.named("UPOS").read(sentences) == ["NOUN"] * 6
    assert Field.named("xpos").read(sentences) == [None] * 6
    assert Field.named("feats").read(sentences) == ["_"] * 4 + [None, "_"]
    expected = ["noun.food", "noun.Tops", "_", "_", None, "verb.body"]
    assert Field.named("supersense").read(sentences) == expected


@given(
    st.sampled_from(["feats", "Kind"]), st.lists(st.sampled_from(["A=b", "_", None]), min_size=1)
)
def test_written_labels_read_back(name, labels):
    content = "".join(row(i + 1, "a", misc="Keep=1|Unknown=Other") for i in range(len(labels)))
    (sentences,) = documents.stream(chopped(content))
    written = Field(name).write(sentences, labels)
    assert Field(name).read(written) == labels
    assert Field(name).write(written, ["_"] * len(labels)).columns == sentences.columns


def test_a_column_that_cannot_be_tagged_is_a_usage_error():
    gold = conllu_of("a/X")
    assert "MISC key" in refused(
        "train-tagger", "--field", "deprel", "-o", "-", stdin=gold, status=2
    )

import csv
import io

import pytest
from helpers import chopped, column, conllu_of, lrtag, refused, row
from hypothesis import given
from hypothesis import strategies as st

from lrtag.data.fields import POS
from lrtag.errors import DataError
from lrtag.formats import conllu, documents, registry, table

CLEAN = conllu_of("Die/DET hond/NOUN blaf/VERB ./PUNCT", "Hy/PRON ,/PUNCT sê/VERB !/PUNCT")
FORMS = ["=x", "-ish", "1/2", "+1", "@a", "007", "TRUE", "'", "'=x", '"', "a,b;c", "1e5", "#", "é"]


def read(text):
    return "".join(map(conllu.render, documents.stream(chopped(text))))


@pytest.mark.parametrize(
    "text",
    [
        "Die\tDET\nhond\tNOUN\nblaf\tVERB\n.\tPUNCT\n\nHy\tPRON\n,\tPUNCT\nsê\tVERB\n!\tPUNCT\n",
        "Die DET\nhond NOUN\nblaf VERB\n. PUNCT\nHy PRON\n, PUNCT\nse\u0302 VERB\n! PUNCT",
        "Die/DET hond/NOUN blaf/VERB ./PUNCT\nHy/PRON ,/PUNCT sê/VERB !/PUNCT\n",
        "\ufeffField notes, May;\r\n;\r\nWord;POS\r\nDie;det\r\nhond; Noun \r\nblaf;verb\r\n"
        ".;punct\r\n;\r\n;\r\nHy;pron\r\n,;punct\r\nsê ;verb\r\n!;punct\r\n;\r\n",
        "Sentence,Token,Tag,\n1,Die,DET,\n1,hond,NOUN,\n,,,\n1,blaf,VERB,\n1,.,PUNCT,\n2,Hy,PRON,\n"
        '2,",",PUNCT,\n2,sê,VERB,\n2,!,PUNCT,\n',
    ],
)
def test_tables_as_people_save_them_read_like_conllu(text):
    assert read(text) == CLEAN


@given(
    st.lists(st.lists(st.sampled_from(FORMS), min_size=1, max_size=4), min_size=1, max_size=3),
    st.sampled_from(",\t"),
)
def test_forms_stay_text_and_come_back(sentences, separator):
    text = "".join(
        "# text = a, b\n# note\n"
        + "".join(row(n, form, "X", misc="Annotate=Yes") for n, form in enumerate(words, 1))
        + "\n"
        for words in sentences
    )
    written = "".join(table.render(documents.stream(chopped(text)), [POS], separator))
    cells = [cells[2] for cells in csv.reader(io.StringIO(written), delimiter=separator)]
    assert not any(cell[0] in "=+-@0123456789" or cell == "TRUE" for cell in cells)
    assert read(written) == text


def test_ranges_survive_a_table_and_its_name_chooses_the_format(write):
    text = "1-2\tdu" + "\t_" * 8 + "\n" + conllu_of("de/ADP le/DET")
    lrtag("convert", "-o", "words.csv", stdin=text)
    assert lrtag("convert", "words.csv").out.endswith("# text = du\n" + text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("form,upos\na,NOUN\n,VERB\n", "line 3: this row has no word"),
        ("form,upos\na,NOUN\nb,VERB,x\n", "line 3: this row has more"),
        ("form,upos,UPOS\na,NOUN,X\n", "two columns"),
        ('form,upos\na,NOUN\n",PUNCT\n', "line 3: a quotation mark"),
        ("a/X b/NOUN c/NOUN d/NOUN e/NOUN\nf\n", "line 2: 'f' is not word/TAG"),
    ],
)
def test_broken_tables_are_refused(text, words):
    with pytest.raises(DataError, match=words):
        read(text)


def test_a_workbook_is_recognised():
    assert "an office document" in refused("convert", stdin=b"PK\x03\x04\0\0")


def test_the_tag_column_fills_the_field_asked_for():
    found = lrtag("convert", "--field", "xpos", stdin="word;tag\nny;dt\n").out
    assert (column(found, 3), column(found, 4)) == (["_"], ["dt"])


def test_a_dictionary_is_read_by_its_header():
    text = "My words;;\nGloss;Part of speech;Headword\ndog;noun, verb;Hond\n?;;iets\n"
    assert registry.read_lexicon(chopped(text)) == {"hond": {"NOUN": 1, "VERB": 1}}

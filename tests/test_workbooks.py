import datetime
import io
import json
import zipfile

import openpyxl
import pytest
import xlsxwriter
from documents import labelled, shown, tag_of, unchanged, words_in
from helpers import conllu_of, lrtag, refused, row
from hypothesis import given, settings
from hypothesis import strategies as st

from lrtag.data.fields import GLOSS, POS
from lrtag.errors import DataError
from lrtag.formats import documents, registry
from lrtag.formats.streams import Source

WORDS = [["Word", "POS", "Note"], ["kuri", "n", "a dog"], ["sulo"], [3], ["."], [], ["oni", "v"]]


def xlsx(**sheets):
    result = io.BytesIO()
    with xlsxwriter.Workbook(result, {"default_date_format": "d mmm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, cells in enumerate(rows):
                sheet.write_row(number, 0, cells)
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": f"={name}!$A$1:$A$2"})
        sheet.insert_chart("H1", chart)
    return result.getvalue()


def ods(rows):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    texts = ("".join(map(cell.format, cells)) or "<table:table-cell/>" for cells in rows)
    body = "".join(map("<table:table-row>{}</table:table-row>".format, texts))
    prefixes = " ".join(
        f'xmlns:{name}="{space}:{name}:1.0"' for name in ("office", "table", "text")
    )
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {prefixes}><office:body><office:spreadsheet>"
            f'<table:table table:name="a">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return result.getvalue()


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods"])
def test_a_sheet_is_a_table(write, name):
    path = write(name, xlsx(a=WORDS) if name == "a.xlsx" else ods(WORDS))
    assert shown(path, columns=(0, 1, 3)) == "1/kuri/n 2/sulo/_ 3/3/_ 4/./_ 1/oni/v"
    assert lrtag("convert", stdin=path.read_bytes()).out == lrtag("convert", path).out
    assert registry.read_lexicon(Source(path)) == {"kuri": {"n": 1}, "oni": {"v": 1}}


def test_sheets_are_chosen(write):
    assert shown(write("a.xlsx", xlsx(about=[["By Ana"]], a=WORDS))).startswith("kuri/n")
    path = write("b.xlsx", xlsx(one=WORDS[:2], two=[WORDS[0], WORDS[-1]]))
    assert "sheet=one or --read" in refused("convert", path)
    assert shown(path, "--read", "sheet=two,one") == "oni/v kuri/n"
    facts = json.loads(lrtag("info", path, "--json").out)
    assert facts["sheet"] == {"one": "2 rows", "two": "2 rows"}
    assert "several sheets" in facts["not read"]


def test_sentences_in_cells_are_text(write):
    path = write(
        "a.xlsx", xlsx(a=[["No", "Text", "Translation"], [1, "Kuri sulo oni.", "It runs off."]])
    )
    assert [word[1] for word in words_in(path)] == ["Kuri", "sulo", "oni", "."]
    assert "# translation = It runs off.\n" in lrtag("convert", path).out
    with pytest.raises(DataError, match="lrtag convert"):
        labelled(path)


@pytest.mark.parametrize("word", [datetime.date(2020, 3, 1), True])
def test_a_word_that_the_spreadsheet_has_changed_is_refused(write, word):
    assert "line 3: the spreadsheet has turned" in refused(
        "convert", write("a.xlsx", xlsx(a=[*WORDS[:2], [word, "n"]]))
    )


def test_a_damaged_workbook_is_named(write):
    assert "damaged" in refused("convert", write("a.xlsx", xlsx(a=WORDS)[:900]))


def test_convert_writes_text_cells_and_a_list(write):
    text = conllu_of("=1+1/SYM 1-2/NUM 007 TRUE _x0041_")
    lrtag("convert", write("a.conllu", text), "-o", "a.xlsx")
    assert lrtag("convert", "a.xlsx").out == lrtag("convert", "a.conllu").out
    book = openpyxl.load_workbook("a.xlsx")
    cells = [cell for cells in book["words"].iter_rows() for cell in cells if cell.value]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}
    (rule,) = book["words"].data_validations.dataValidation
    assert book["words"][f"{str(rule.sqref)[0]}1"].value == "upos"
    assert len(book["labels"][rule.formula1.partition("!")[2].replace("$", "")]) == 17


def test_labels_go_into_empty_cells_and_all_else_stays(write):
    path = write("a.xlsx", xlsx(a=[*WORDS, ["wa", '=""']], other=[["=1+1"]]))
    assert unchanged(path) == path.read_bytes()
    result = labelled(path, ["upos", "lemma"], tags=("n", "v", "adv"))
    rows = list(openpyxl.load_workbook(result, read_only=True)["a"].values)
    assert rows[0] == ("Word", "POS", "Note", "lemma", "Unchecked", "guessed")
    assert rows[1] == ("kuri", "n", "a dog", "kuri", "lemma", "lemma=kuri")
    assert rows[2][:5] == ("sulo", "v", None, "sulo", "upos,lemma")
    assert rows[-1][1] == '=""'
    old, new = zipfile.ZipFile(path), zipfile.ZipFile(result)
    assert [n for n in old.namelist() if old.read(n) != new.read(n)] == ["xl/worksheets/sheet1.xml"]
    assert shown(result).startswith("kuri/n sulo/v 3/v ./PUNCT oni/v")

    book = openpyxl.load_workbook(result)
    book["a"]["B3"] = "adv"
    book.save("corrected.xlsx")
    renewed = labelled("corrected.xlsx", tags=("v", "n", "adv"), replace="guesses")
    assert POS.read(next(documents.stream(Source(renewed))))[:3] == ["n", "adv", None]


def test_guessed_glosses_are_gold_only_once_corrected(write):
    book = openpyxl.load_workbook(labelled(write("a.xlsx", xlsx(a=WORDS)), ["gloss", "Gloss"]))
    assert book["a"]["E1"].value == "MGloss"
    book["a"]["E2"] = "dog-PL"
    book.save("b.xlsx")
    assert GLOSS.read(next(documents.stream(Source("b.xlsx"))))[:2] == ["dog-PL", None]


def test_another_tagset_gets_a_column_of_its_own(write):
    result = labelled(write("a.xlsx", xlsx(a=WORDS)))
    assert list(openpyxl.load_workbook(result)["a"].values)[1][:4] == ("kuri", "n", "a dog", "VERB")
    assert shown(result).startswith("kuri/VERB sulo/VERB")


def test_any_words_survive_a_workbook(write):
    @settings(max_examples=20)
    @given(st.lists(st.text("aŋ=+'1<&_x", min_size=1, max_size=4), min_size=1, max_size=5))
    def check(forms):
        write("a.conllu", "".join(row(n, form) for n, form in enumerate(forms, 1)))
        lrtag("convert", "a.conllu", "-o", "a.xlsx")
        assert [word[1:4:2] for word in words_in(labelled("a.xlsx"))] == [
            (f, tag_of(f)) for f in forms
        ]

    check()

import csv
import io
import itertools

import pytest
from helpers import chopped, column, conllu_of, lrtag, refused, row, shell, word_rows
from hypothesis import given
from hypothesis import strategies as st

from lrtag.data.fields import LEMMA_FIELD, POS
from lrtag.errors import DataError
from lrtag.formats import conllu, documents, registry, table

CLEAN = conllu_of("Die/DET hond/NOUN blaf/VERB ./PUNCT", "Hy/PRON ,/PUNCT sê/VERB !/PUNCT")
FORMS = ["=x", "-ish", "1/2", "+1", "@a", "007", "TRUE", "'", "'=x", '"', "a,b;c", "1e5", "#", "é"]


LINES = [
    "Die/DET kat/NOUN slaap/VERB ./PUNCT",
    "Honde/NOUN blaf/VERB hard/ADV ./PUNCT",
    "Ons/PRON eet/VERB die/DET brood/NOUN ./PUNCT",
    "Sy/PRON lees/VERB my/DET boek/NOUN !/PUNCT",
    "Hy/PRON drink/VERB melk/NOUN gou/ADV ./PUNCT",
    "Kinders/NOUN lag/VERB baie/ADV ./PUNCT",
]
WORDS = [[word.split("/") for word in line.split()] for line in LINES]
OWN = {"DET": "l", "NOUN": "n", "VERB": "ww", "PUNCT": "p", "ADV": "bw", "PRON": "vn"}


def read(text, size=1 << 19, **choices):
    source = chopped(text, size)
    source.choices.update(choices)
    return "".join(map(conllu.render, documents.stream(source)))


def tagged(text, **options):
    """Each sentence as `word/TAG word/TAG`."""
    blocks = read(text, **options).split("\n\n")[:-1]
    return [" ".join(f"{r[1]}/{r[3]}" for r in word_rows(block)) for block in blocks]


def laid_out(word, before="", after="\n", top=""):
    """LINES, by a pattern for each word and for what stands around each sentence."""
    count, text = itertools.count(1), top
    for s, words in enumerate(WORDS, 1):
        text += before.format(s=s, text=" ".join(w for w, _ in words[:-1]) + words[-1][0])
        for i, (w, t) in enumerate(words, 1):
            text += word.format(w=w, t=t, own=OWN[t], low=w.lower(), i=i, n=next(count), s=s)
        text += after
    return text


@pytest.mark.parametrize(
    "text",
    [
        laid_out("{w},{t}\n", top="mot,catégorie\n"),
        laid_out("{w};{t}\n", top="Notes;May\nGair;Dosbarth\n"),
        laid_out("{t}\t{i}\t{w}\n", top="Dosbarth\tRhif\tGair\n"),
        laid_out("{w},{t}\n", top="word,category\n"),
        laid_out("{w},{t}\n", before="word,pos\n", after=""),
        laid_out("{w},O,{t}\n", top="word,label,pos\n"),
        laid_out("{w},{t},{own}\n", top="word,tag,pos\n"),
        laid_out("{i},{w},{t}\n", top="token,word,Part of speech (UD)\n"),
        laid_out("{n},{w},{t}\n", top="id,word,pos\n", after=",,\n"),
        laid_out("{n},{w},{t}\n", top=",word,pos\n", after=""),
        laid_out("{n}\t{w}\t{t}\n"),
        laid_out("{s}\t{i}\t{w}\t{t}\n", after=""),
        laid_out("w{n},{w},{t}\n", top="id,word,pos\n"),
        laid_out("{t}\t{w}\n"),
        laid_out("{w}\t{t}\t{low}\n"),
        laid_out("{w}\t{low}\t{t}\n"),
        laid_out("{w}   {t}  {low}\n"),
        laid_out("{w} | {t}\n", top="word | pos\n"),
        laid_out("{w}\t{t}\n\n", after="\n\n"),
        laid_out("{w};{t}\n", top="sep=;\nword;pos\n"),
        laid_out("{w}\t{t}\n", before="<s>\n", after="</s>\n"),
        laid_out("{w},{t}\n", before='<s n="{s}">,\n<hi>,\n', after="</hi>,\n</s>,\n"),
        laid_out("{w}\t{t}\n", before="{text}\n\n"),
        laid_out("{w} {t}\n", before="{text}\n"),
        laid_out("{w}\t{t}\n", before="Sentence {s}\n", after=""),
        laid_out("{w}\t{t}\n", before="{s}.\n"),
        laid_out("{w}\t{t}\n", after="'What it means in English.'\n\n"),
        laid_out("{w},{t}\n", before="# text = a, b, c\n"),
        laid_out('{w}\t{t}\t"not sure,\n\nask"\n', top="word\tpos\tnote\n"),
        laid_out('"{w}" , "{t}"\n', top='"word" , "pos"\n'),
        laid_out("{n},{w},{t}\n", top="#,word,pos\n", after=",,\n"),
        laid_out("{w},{t}\n", top="word,pos\nmot,catégorie\n") + "Total,26\n",
        laid_out("| {w} | {t} |\n", top="| word | pos |\n|---|---|\n", after=""),
        laid_out("{w}\t{t}\n", after="EOS\n"),
        laid_out("{w}\t{t}\n", before="Sentence\t{s}\n"),
        laid_out("{w} {t} O\n", top="-DOCSTART- -X- O\n\n"),
        laid_out("{w}|{t} ", top="My corpus\n"),
        laid_out("{w}_{t} "),
        laid_out("{w}\\{t} ", before="<s> ", after="</s>\n"),
        laid_out("{w}_{t}\n"),
        laid_out("{w}|{t}\n", after=""),
    ],
    ids=itertools.count(),
)
def test_layouts_give_the_same_words_tags_and_sentences(text):
    assert tagged(text) == LINES


def test_a_long_table_reads_alike_wherever_its_reads_end():
    text = laid_out('{w},{t},"a\nb"\n', before="# note\n") * 150
    assert tagged(f"word,pos,note\n{text}", size=3001) == LINES * 150
    assert tagged(laid_out("{w}\t{t}\n", after="") * 200, size=3001) == LINES * 200


@pytest.mark.parametrize(
    "pattern", ["{w} {own}\n", "{w},{own}\n", "{own}\t{w}\n", "{w}/{own} ", "{w} {own} {low}\n"]
)
def test_a_tagset_of_ones_own(pattern):
    assert column(read(laid_out(pattern)), 3) == [OWN[t] for words in WORDS for _, t in words]


def test_own_tags_that_resemble_uds_keep_their_case():
    assert tagged("word,pos\na,n\nb,v\nc,adv\n") == ["a/n b/v c/adv"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('word,pos\n",PUNCT\nKom,VERB\n",PUNCT\n', ['"/PUNCT Kom/VERB "/PUNCT']),
        ('word,pos\n"Kom,VERB\nhier",ADV\n', ['"Kom/VERB hier"/ADV']),
        ('word\tlemma\tpos\n"\t"\tPUNCT\nKom\tkom\tVERB\n', ['"/PUNCT Kom/VERB']),
        ("word,pos\n'90s,NOUN\n'n,DET\n", ["'90s/NOUN 'n/DET"]),
        ("word,tag\n'12,NUM\n'=ko,PART\n", ["12/NUM =ko/PART"]),
        ("word,pos\n<unk>,\n#,SYM\nNew York,\na,DET\n", ["<unk>/_ #/SYM New York/_ a/DET"]),
        ("a\tNUON\nb\tNOUN\nc\tVERB\nd\tNOUN\n", ["a/NUON b/NOUN c/VERB d/NOUN"]),
        ("a\tNOUN\n։\tPUNCT\n»\tPUNCT\nb\tVERB\n", ["a/NOUN ։/PUNCT »/PUNCT", "b/VERB"]),
        ("a/NOUN|b/VERB 1/2/NUM //PUNCT\n", ["a/NOUN b/VERB 1/2/NUM //PUNCT"]),
    ],
)
def test_words_that_look_like_something_else(text, expected):
    assert tagged(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "snow melts\nrivers rise\n" * 20,
        "the part\nan x\n",
        "".join(f"dog{n} {verb}\n" for n in range(20) for verb in ("naps", "runs")),
        "a_b and/or c\n",
        "Yes, it is\nNo, not\n",
    ],
)
def test_short_lines_of_text_are_no_table(text):
    assert registry.format_of(chopped(text)).name == "text"


def test_an_option_settles_each_doubt():
    two = laid_out("{w},{own},{own}x\n", top="word,tag,pos\n")
    with pytest.raises(DataError, match=r"column 'tag' or column 'pos'.*--read input:columns="):
        read(two)
    assert column(read(two, columns="form,-,upos"), 3)[:2] == ["lx", "nx"]
    rare = "woord,soort\n" + laid_out("{w},{own}\n")
    assert column(read(rare), 1)[0] == "Die"
    with pytest.raises(DataError, match="line 1: 'gair math' could be a header"):
        read(rare := rare.replace("woord,soort", "gair,math"))
    assert [column(read(rare, header=x), 1)[0] for x in ("yes", "no")] == ["Die", "gair"]


def test_guesses_are_learned_only_once_corrected_or_confirmed(write):
    text = "".join(
        f"{n}\t{x}\t{x}\tNOUN\t_\tCase=Nom\t_\t_\t_\t_\n" for n, x in enumerate("abc", 1)
    )
    lrtag("convert", "--unchecked", "upos,lemma", "-o", "a.csv", stdin=text)
    with open("a.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert (rows[0]["upos"], rows[0]["lemma"], rows[0]["Unchecked"]) == ("NOUN", "a", "upos,lemma")
    rows[1]["upos"], rows[2]["Unchecked"] = "VERB", ""

    def saved(names):
        lines = [names, *([row[name] for name in names] for row in rows)]
        return chopped("".join(";".join(line) + "\n" for line in lines))

    (sentences,) = documents.stream(saved(list(rows[0])))
    assert POS.read(sentences) == [None, "VERB", "NOUN"]
    assert LEMMA_FIELD.read(sentences) == [None, None, "c"]
    with pytest.raises(DataError, match="Unchecked is gone"):
        list(documents.stream(saved(["form", "upos", "guessed"])))


def test_a_tagged_sheet_marks_only_what_the_model_added(write):
    lrtag("train-tagger", "--arch", "tnt", "-o", "m.lrtag", stdin=CLEAN)
    lrtag("tag", "-m", "m.lrtag", "--fill", "-o", "a.csv", stdin=conllu_of("Die/DET hond"))
    found = lrtag("convert", "a.csv").out
    assert (column(found, 3), column(found, 9)) == (["DET", "NOUN"], ["_", "Unchecked=upos"])


def test_two_rounds_pass_the_validator_together(write):
    rounds = [f"word,pos\nJa,INTJ\n.,PUNCT\n{word},ADV\n" for word in ("Nou", "Dan")]
    write("both.conllu", "".join(lrtag("convert", "--heads", stdin=text).out for text in rounds))
    shell("udvalidate --lang ud --level 2 both.conllu")


def test_every_separator_is_quoted():
    assert ',";",' in lrtag("convert", "--to", "csv", stdin="a ; b").out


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
        ('form,upos,note\na,X,"b\nc,X,d"\n', "line 2: a quotation mark opens here"),
        ("form,upos\na,NOUN\n#NAME?,X\n", "line 3: a spreadsheet has turned"),
        ("sentence,id,form\n1,3,a\n1,5,b\n1,4,c\n", "line 4: the ID falls back"),
        ("sent,form\n1,a\n2,a\n1,b\n2,c\n1,d\n", "line 4: .* been sorted"),
        ("word;pos\na;DET\nb,NOUN\n", "line 3: 'b,NOUN' is one cell"),
        (laid_out("{w}/{low}/{t} "), "three parts"),
        (laid_out("({t} {w}) "), "annotation in a layout other"),
        ("word,token,pos\na,b,X\n", "the words could be in"),
        ("a/NOUN/b/VERB c/NOUN d/VERB\n", "is not word/TAG"),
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


ENTRIES = {"hond": "NOUN", "loop": "NOUN VERB", "new york": "PROPN", "kat": "NOUN", "eet": "VERB"}


@pytest.mark.parametrize(
    ("pattern", "between", "top"),
    [
        ("{g};{t};{w}", ", ", "My words;;\nGloss;Part of speech;Headword\n"),
        ("{w}\t{t}", "/", "A word list\nby me\n\n"),
        ("{w},{t}", "|", "Word list,2020\ngair,dosbarth\n"),
        ("{w} {t}", " ", "A word list\n"),
        ("{t}\t{w}", ",", ""),
        ("{w}\t{g}\t{t}", " ", ""),
        ("{w}\t{t}\t{g}", ";", ""),
        ("{w}\t{t}", "\t", ""),
        ("{w},O,{t}", " ", "word,label,pos\n"),
    ],
)
def test_lexicons_as_people_keep_them(pattern, between, top):
    rows = (
        pattern.format(w=w.title(), t=t.replace(" ", between), g=w[::-1])
        for w, t in ENTRIES.items()
    )
    found = registry.read_lexicon(chopped(top + "\n".join(rows)))
    assert found == {word: dict.fromkeys(tags.split(), 1) for word, tags in ENTRIES.items()}


def test_glosses_are_not_taken_for_labels():
    with pytest.raises(DataError, match="without glosses"):
        registry.read_lexicon(chopped("".join(f"w{n}\tgloss{n}\n" for n in range(12))))
    found = registry.read_lexicon(chopped("word,pos,weight\na,proper noun,0.5\nb,?\n"))
    assert found == {"a": {"proper_noun": 0.5}}

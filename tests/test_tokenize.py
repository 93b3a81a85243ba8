import json
import random
import unicodedata

import pytest
from helpers import EXAMPLE, chopped, column, conllu_of, lrtag, refused, row, shell
from hypothesis import given
from hypothesis import strategies as st
from segmenting import gold_of, learned, rebuilt, shown, tokenized

import lrtag as api
from lrtag.data.corpus import nfc
from lrtag.errors import DataError
from lrtag.formats import conllu, documents, spacing
from lrtag.formats.model_file import Stored
from lrtag.scoring.matching import match
from lrtag.segment.tokenizer import Tokenizer
from lrtag.training.raw_text import read_raw

DU = "2-3\tdu" + "\t_" * 8 + "\n"
FRENCH = conllu_of(
    "L'/DET ami/NOUN de/ADP M./NOUN Roy/PROPN dort/VERB -il/PRON aujourd'hui/ADV ?/PUNCT"
) + (
    row(1, "Chat", "NOUN") + DU + row(2, "de", "ADP") + row(3, "le", "DET") + row(4, "roi", "NOUN")
)
CHINESE = "我们 喜欢 学校 。 // 老师 喜欢 书 。 // 我们 看 书 。 // 学生 去 学校 。"
WRAPPED = "The farmer walked along the river with his two dogs and\nhis son. They came home late."


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            'He said: "Go." Then (at 3.30) we went...',
            'He said : " Go . " // Then ( at 3.30 ) we went ...',
        ),
        ("Ọ̀rọ̀ náà, bɛ́ na'a.", "Ọ̀rọ̀ náà , bɛ́ na'a ."),
        ("यह घर है। वह पेड़ है | ठीक", "यह घर है । // वह पेड़ है | // ठीक"),
        ("ይህ ቤት ነው። ያ ዛፍ ነው፡፡ አዎ", "ይህ ቤት ነው ። // ያ ዛፍ ነው ፡፡ // አዎ"),
        ("هل هذا بيت؟ نعم، ٣٫٥ هو.", "هل هذا بيت ؟ // نعم ، ٣٫٥ هو ."),
        ("Τι είναι; Ένα σπίτι.", "Τι είναι ; // Ένα σπίτι ."),
        ("Ո՞վ եկավ։ Ես։", "Ո՞վ եկավ ։ // Ես ։"),
        ("צה״ל כאן. ג׳ירפה שם.", "צה״ל כאן . // ג׳ירפה שם ."),
        ("他说：“好。”“走吧！”我们走。", "他 说 ： “ 好 。 ” // “ 走 吧 ！ ” // 我 们 走 。"),
        ("แมว\u200bกิน\u200bปลา", "แมว กิน ปลา"),
        ("می\u200cروم.\u200f تو\u200f، نه.", "می\u200cروم . // تو ، نه ."),
        (
            "It is old.[1][a] It fell.² We left.",
            "It is old . [ 1 ] [ a ] // It fell . ² // We left .",
        ),
        ("See www.example.org/a, e.g. this.", "See www.example.org/a , e.g. this ."),
        ("Ask Dr. J. Ng (a.b@example.org).", "Ask Dr. J. Ng ( a.b@example.org ) ."),
        ("Pay 12\u00a0000 now 👩‍🌾🇳🇦🇿🇦", "Pay 12\u00a0000 now 👩‍🌾 🇳🇦 🇿🇦"),
        ("A heading\nIts text.", "A heading // Its text ."),
    ],
)
def test_words_and_sentences_without_a_model(text, wanted):
    assert shown(text) == nfc(wanted)


def test_a_wrapped_line_does_not_end_a_sentence_but_a_verse_does():
    assert shown(WRAPPED).count("//") == 1
    verses = ["And the farmer walked along the river."] * 4
    verses.insert(2, "And the farmer walked along the road,")
    assert shown("\n".join(verses)).count("//") == 4


def test_the_golds_conventions_are_learned_and_stored():
    tokenizer = Tokenizer.restore(Tokenizer.learn([documents.load(chopped(FRENCH))]).stored())
    wanted = "M. Roy voit -il l’ eau de le puits aujourd'hui ?"
    assert shown("M. Roy voit-il l’eau du puits aujourd'hui?", tokenizer) == wanted


def test_version_1_rules_split_as_they_did():
    conventions = {"whole": ["etc."], "proclitics": ["l'"], "enclitics": ["-il"]}
    conventions |= {"elision": False, "split_hyphens": False, "grouped_numbers": True}
    header = {"conventions": conventions, "words": {"du": ["de", "le"]}, "weights": {}}
    tokenizer = Tokenizer.restore(Tokenizer.restore(Stored("tokenizer", header)).stored())
    text = " L'EU:n a-t-il 1 000 etc. du Dr. Roy.[3] Oui\u200b.\n"
    wanted = "L' EU : n a-t -il 1~000 etc. de le Dr . // Roy . [ 3 ] Oui\u200b ."
    assert shown(text, tokenizer) == wanted
    assert rebuilt(text, tokenizer) == text


@given(st.text(" \t\n\u00a0\u200eaBé1.,!'\"-(|\\#।du", max_size=60), st.integers(1, 40))
def test_the_text_can_be_rebuilt_exactly(text, size):
    assert rebuilt(f"{text}x\n", size=size) == f"{text}x\n"


def test_long_runs_of_space_stay_short_in_the_output():
    text = "\n" * 23_000 + "One.\n" + " \t\n" * 9000 + "\nTwo." + " " * 500 + "\n"
    assert len("".join(map(conllu.render, tokenized(text)))) < 600
    assert rebuilt(text) == text


def test_text_and_newpar_comments():
    (found,) = tokenized(f"A  title\u200e!\n\n{WRAPPED}\nThe end.")
    texts = [comment.rpartition("# text = ")[2] for comment in found.comments]
    assert texts[:2] == ["A title!\n", WRAPPED.replace("\n", " ").partition(" They")[0] + "\n"]
    assert [c.startswith("# newpar\n") for c in found.comments] == [True, True, False, False]


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_pieces_of_a_long_file_hold_whole_sentences(gap):
    sentence = "The old farmer and Dr. Roy walked along the river" + ", slowly" * 40 + "."
    text = gap.join([sentence] * 3000) + "\n"
    batches = tokenized(text, size=200_000)
    comments = [comment for batch in batches for comment in batch.comments]
    assert len(batches) > 3
    assert all(comment.endswith(f"# text = {sentence}\n") for comment in comments)
    assert len({c.partition("sent_id = ")[2].split()[0] for c in comments}) == 3000
    assert sum("newpar" in comment for comment in comments) == (3000 if gap == "\n\n" else 1)
    assert "".join(spacing.running_text(batches)) == text


def is_running(text, tokenizer=None, size=1 << 19):
    reader = (tokenizer or Tokenizer()).reader("prose")
    (verdict,) = {piece.running for piece in reader.pieces_of(chopped(text, size))}
    return verdict


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The cat sleeps. The dog barks", True),
        ("Il dort. Tu dors ?", True),
        ("他来了。我走了", True),
        ("a word list\n" * 20_000 + "Yes, it is.", True),
        ("It is. So, yes.\n" * 9000 + "It is . So , yes .\n" * 20_000, True),
        ("Dr. Roy sleeps , etc. and so on .", False),
        ("It costs 3. 50 &amp; more ...", False),
        ("他 来了 。", False),
        ("no marks at all", False),
    ],
    ids=range(9),
)
def test_running_text_is_told_once_for_the_whole_file(text, wanted):
    assert is_running(text, size=110_000) is wanted


def test_words_with_spaces_need_joining_unless_they_are_marked():
    tokenizer = learned("học~sinh đi học . // giáo~viên đọc sách .")
    assert is_running("học sinh đọc sách .", tokenizer)
    assert not is_running("học\u00a0sinh đọc sách .", tokenizer)


def test_tokenised_text_that_turns_into_running_text_is_refused_unless_told():
    text = "It is . So , yes .\n" * 12_000 + "It is. So, yes.\n" * 20_000
    with pytest.raises(DataError, match="--read text=running"):
        is_running(text, size=110_000)
    source = chopped(text)
    source.choices["text"] = "running"
    assert "yes." not in documents.load(source, reader=Tokenizer().reader()).corpus.types


def test_tokenised_text_is_valid_and_parallel_lines_are_kept(write):
    write("text", "\nOne. Two,\u200e three\u200e!\n\nFour\n\n")
    shell("lrtag tokenize text | udvalidate --lang ud --level 1")
    kept = lrtag("tokenize", "text", "--keep-lines", "--to", "text").out
    assert kept == "\nOne . Two , three !\n\nFour\n\n"


def test_a_model_expands_contractions_in_tokenised_and_running_text(write):
    lrtag("train-tagger", "--arch", "tnt", "-o", "m", stdin=FRENCH)
    for text in ("Chat du roi ?", "Chat du roi?"):
        tagged = lrtag("tag", "-m", "m", stdin=text).out
        assert DU in tagged
        assert column(tagged, 3) == ["NOUN", "ADP", "DET", "NOUN", "PUNCT"]
    assert column(lrtag("tag", "-m", "m", "--no-tokenize", stdin=text).out, 1) == text.split()
    (sentence,) = api.load("m").tag_text(text)
    assert sentence.serialize() == lrtag("tag", "-m", "m", "--tokenize", stdin=text).out
    tagged, split = (lrtag(name, "-m", "m", stdin=WRAPPED).out for name in ("tag", "tokenize"))
    assert column(tagged, 0) == column(split, 0)


def test_offsets_point_into_the_text_as_it_was_given(write):
    lrtag("train-tagger", "--arch", "tnt", "-o", "m", stdin=FRENCH)
    text = unicodedata.normalize("NFD", "\ufeffL'été du roi.\r\n\r\n  Né\u200e ici 한글")
    sentences = api.load("m").tag_text(text, offsets=True)
    words = [word["misc"] for s in sentences for word in s if isinstance(word["id"], int)]
    found = [nfc(text[misc["start_char"] : misc["end_char"]]) for misc in words]
    assert found == ["L'", "été", "du", "du", "roi", ".", "Né", "ici", "한글"]
    assert "start_char=1|end_char=3" in sentences[0].serialize()


def test_projecting_and_aligning_split_a_running_translation(write):
    lrtag("train-tagger", "--arch", "tnt", "-o", "zh", stdin=gold_of(CHINESE))
    write("en.conllu", conllu_of("we/PRON read/VERB ./PUNCT", "teachers/NOUN go/VERB ./PUNCT"))
    write("zh.txt", "我们看书。\n老师去学校。\n")
    words = ["我们", "看", "书", "。", "老师", "去", "学校", "。"]
    assert column(lrtag("project", "en.conllu", "zh.txt", "-m", "zh").out, 1) == words
    options = "en.conllu", "zh.txt", "--target-tokenizer", "zh"
    assert "老师 去 学校 。" in lrtag("align", *options, "--format", "a3").out
    write("links", lrtag("align", *options).out)
    projected = lrtag("project", "--align", "links", "en.conllu", "zh.txt", "-m", "zh").out
    assert column(projected, 1) == words
    plain = lrtag("project", "en.conllu", stdin="Ons lees.\nHulle gaan.\n").out
    assert column(plain, 1) == ["Ons", "lees", ".", "Hulle", "gaan", "."]
    assert "no spaces" in refused("project", "en.conllu", stdin="แมวชอบข้าว\nเด็กกินปลา\n")


def test_running_raw_text_gives_the_words_of_tokenised_text():
    tokens = (EXAMPLE / "raw.txt").read_text()
    prose = tokens.replace(" .", ".").replace(" ,", ",").replace(" ?", "?").replace(".\n", ". ")
    tokenizer = Tokenizer.learn([documents.load(chopped((EXAMPLE / "train.conllu").read_text()))])
    ours, theirs = (read_raw([chopped(text)], tokenizer, "default") for text in (prose, tokens))
    assert ours.forms() == theirs.forms()
    assert abs(len(ours) - len(theirs)) < 0.03 * len(theirs)


def test_commands_that_take_words_as_spaced_warn_of_running_text():
    assert "tokenize --keep-lines" in lrtag("extract-cues", stdin="Yes, it is. No, not so.").err


def segmented(text, rng):
    """CoNLL-U that cuts the text at random into sentences, tokens and multiword tokens."""
    lines, number, start = [], 0, 0
    while start < len(text):
        token = text[start : start + rng.choice([1, 2, 2])]
        words = rng.choices("abc", k=2) if rng.random() < 0.2 else [token]
        lines += [f"{number + 1}-{number + 2}\t{token}" + "\t_" * 8 + "\n"] * (len(words) > 1)
        for word in words:
            number += 1
            tag, head = rng.choice(["NOUN", "VERB"]), int(number > 1)
            lines.append(f"{number}\t{word}\t_\t{tag}\t_\t_\t{head}\tdep\t_\t_\n")
        start += len(token)
        if rng.random() < 0.2 or start == len(text):
            lines, number = [*lines, "\n"], 0
    return "".join(lines)


@pytest.mark.parametrize("seed", range(30))
def test_differing_tokenisations_are_scored_as_by_udeval(write, seed):
    from udtools import udeval

    rng = random.Random(seed)
    text = "".join(rng.choices("abc", k=40))
    files = [write(name, segmented(text, rng)) for name in ("gold", "pred")]
    theirs = udeval.evaluate(*(udeval.load_conllu_file(str(file)) for file in files))
    ours = match(*(documents.load(chopped(file.read_text())) for file in files))
    for name, overlap in ours.segmentation.items():
        score = theirs[name.capitalize()]
        assert overlap == (score.correct, score.gold_total, score.system_total), name
    if seed < 2:
        score = json.loads(lrtag("eval", *files, "--json").out)
        assert score["accuracy"] == pytest.approx(theirs["UPOS"].f1)

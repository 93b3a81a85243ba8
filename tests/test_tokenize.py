import json
import random
import unicodedata
from itertools import pairwise

import pytest
from helpers import EXAMPLE, chopped, column, conllu_of, lrtag, row, shell
from hypothesis import given
from hypothesis import strategies as st

import lrtag as api
from lrtag.formats import conllu, documents, spacing
from lrtag.scoring.matching import match
from lrtag.segment.tokenizer import Tokenizer
from lrtag.training.raw_text import read_raw

DU = "2-3\tdu" + "\t_" * 8 + "\n"
FRENCH = conllu_of(
    "L'/DET ami/NOUN de/ADP M./NOUN Roy/PROPN dort/VERB -il/PRON aujourd'hui/ADV ?/PUNCT"
) + (
    row(1, "Chat", "NOUN") + DU + row(2, "de", "ADP") + row(3, "le", "DET") + row(4, "roi", "NOUN")
)


def tokenized(text, tokenizer=None, size=1 << 19):
    reader = (tokenizer or Tokenizer()).reader("prose", always=True)
    return list(documents.stream(chopped(text, size), reader, layout="text"))


def shown(text, tokenizer=None):
    (found,) = tokenized(text, tokenizer)
    ends = found.offsets.tolist()
    return " // ".join(" ".join(found.forms[a:b]) for a, b in pairwise(ends))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            'He said: "Go." Then (at 3.30) we went...',
            'He said : " Go . " // Then ( at 3.30 ) we went ...',
        ),
        ("Ọ̀rọ̀ náà, bɛ́ na'a.", "Ọ̀rọ̀ náà , bɛ́ na'a ."),
        ("यह घर है। वह पेड़ है।", "यह घर है । // वह पेड़ है ।"),
        ("ይህ ቤት ነው። ያ ዛፍ ነው።", "ይህ ቤት ነው ። // ያ ዛፍ ነው ።"),
        ("هل هذا بيت؟ نعم، هو.", "هل هذا بيت ؟ // نعم ، هو ."),
        ("See www.example.org/a, e.g. this.", "See www.example.org/a , e.g. this ."),
        ("A heading\nIts text.", "A heading // Its text ."),
    ],
)
def test_words_and_sentences(text, wanted):
    assert shown(text) == unicodedata.normalize("NFC", wanted)


def test_a_wrapped_line_does_not_end_a_sentence():
    text = "The farmer walked along the river with his two dogs and\nhis son. They came home late."
    assert shown(text).count("//") == 1


def test_the_golds_conventions_are_learned_and_stored():
    learned = Tokenizer.learn([documents.load(chopped(FRENCH))])
    tokenizer = Tokenizer.restore(learned.stored())
    wanted = "M. Roy voit -il l’ eau de le puits aujourd'hui ?"
    assert shown("M. Roy voit-il l’eau du puits aujourd'hui?", tokenizer) == wanted


@given(st.text(" \t\n\u00a0aBé1.,!'\"-(|\\#।du", min_size=1, max_size=60), st.integers(1, 40))
def test_the_text_can_be_rebuilt_exactly(text, size):
    text = f"{text}x\n"
    learned = Tokenizer.learn([documents.load(chopped(FRENCH))])
    written = "".join(map(conllu.render, tokenized(text, learned, size)))
    assert "".join(spacing.running_text(documents.stream(chopped(written)))) == text


def test_tokenised_text_is_valid_and_parallel_lines_are_kept(write):
    write("text", "\nOne. Two, three!\n\nFour\n\n")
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

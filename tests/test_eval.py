import json
import random

import numpy as np
import pytest
from helpers import conllu_of, lrtag, refused, row

from lrtag.scoring.accuracy import _bootstrap

GOLD = conllu_of("a/DET dog/NOUN barks/VERB", "cats/NOUN nap/VERB here")


def test_scores(write):
    guess = conllu_of("a/DET dog/VERB barks/VERB", "cats/NOUN nap here/ADV")
    files = write("gold", GOLD), write("pred", guess), "--train", write("train", "a dog\n")
    scores = json.loads(lrtag("eval", *files, "--json").out)
    assert (scores["accuracy"], scores["words"]) == (0.6, 5)
    noun = {"gold": 2, "predicted": 1, "precision": 1, "recall": 0.5, "f1": pytest.approx(2 / 3)}
    assert scores["labels"]["NOUN"] == noun
    assert {"gold": "NOUN", "predicted": "VERB", "count": 1} in scores["confusions"]
    assert scores["known"] == {"words": 2, "accuracy": 0.5}
    assert scores["unknown"]["words"] == 3
    assert "accuracy (upos)\t60.00\t5\t50.00-66.67\n" in lrtag("eval", *files).out


@pytest.mark.parametrize(
    ("guess", "words"),
    [
        (GOLD.replace("nap", "nip"), "pred, line 6: it has 'nip' where gold, line 6, has 'nap'"),
        (conllu_of("a/DET dog/NOUN barks/VERB"), "no more words where gold, line 5, has 'cats'"),
        (GOLD + conllu_of("more/X"), "line 9: it has 'more'"),
        ("a dog barks\ncats nap here\n", "no word has a label"),
    ],
)
def test_files_that_do_not_match(write, guess, words):
    write("gold", GOLD), write("pred", guess)
    assert words in refused("eval", "gold", "pred")


def test_the_interval_is_that_of_a_plain_bootstrap():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 20, 200)
    sentences = np.repeat(np.arange(200), lengths)
    right = rng.random(len(sentences)) < rng.random(200)[sentences]
    draws = rng.integers(0, 200, (5000, 200))
    shares = np.bincount(sentences, right)[draws].sum(axis=1) / lengths[draws].sum(axis=1)
    expected = np.percentile(shares, [2.5, 97.5])
    assert _bootstrap(np.bincount(sentences, right), np.bincount(sentences), 0) == pytest.approx(
        expected, abs=0.006
    )


def treebank(text, rng):
    """The text cut at random into sentences, tokens and words, with random columns."""
    choices = [
        "a b _",
        "NOUN VERB",
        "n v _",
        "_ Case=Nom Case=Nom|Own=1 Number=Sing|Case=Nom Own=1",
    ]
    lines, number, at = [], 0, 0
    while at < len(text):
        token = text[at : at + rng.choice([1, 1, 1, 2])]
        words, at = [token], at + len(token)
        if len(token) == 2 and rng.random() < 0.5:
            words = list(token)
            lines.append(f"{number + 1}-{number + 2}\t{token}" + "\t_" * 8)
        for word in words:
            number += 1
            cells = [rng.choice(options.split()) for options in choices]
            lines.append("\t".join([str(number), word, *cells, str(number - 1), "dep", "_", "_"]))
        if rng.random() < 0.2 or at == len(text):
            lines, number = [*lines, ""], 0
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", range(12))
def test_the_table_is_that_of_the_official_scorer(write, seed):
    from udtools import udeval

    rng = random.Random(seed)
    text = "".join(rng.choices("abc", k=80))
    gold, guess = treebank(text, rng), treebank(text, rng)
    if seed % 2:  # the same words, with other tags
        guess = gold.replace("Own=1", "Own=2").replace("\tv\t", "\t_\t").replace("b\tN", "a\tN")
    files = write("gold", gold), write("pred", guess)
    theirs = udeval.evaluate(*(udeval.load_conllu_file(str(file)) for file in files))
    ours = json.loads(lrtag("eval", *files, "--field", "all", "--json").out)
    names = ["Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas"]
    assert list(ours)[2:] == names
    for name in names:
        for measure in ("precision", "recall", "f1", "correct"):
            assert ours[name][measure] == pytest.approx(getattr(theirs[name], measure)), name
    assert ours["XPOS"]["aligned_accuracy"] == pytest.approx(theirs["XPOS"].aligned_accuracy)
    feats = json.loads(lrtag("eval", *files, "--field", "feats", "--json").out)
    assert feats["ufeats"] == pytest.approx(theirs["UFeats"].f1)
    assert (
        f"\nLemmas\t{100 * theirs['Lemmas'].precision:.2f}\t"
        in lrtag("eval", *files, "--field=all").out
    )


def test_guesses_count_in_the_prediction_and_not_in_the_gold(write):
    write("gold", row(1, "a", "DET") + row(2, "b", "NOUN", misc="Unchecked=upos") + row(3, "c"))
    write("pred", "".join(row(n, x, "DET", misc="Unchecked=Yes") for n, x in enumerate("abc", 1)))
    for field, key in (("upos", "words"), ("all", "UPOS")):
        scores = json.loads(lrtag("eval", "gold", "pred", "--field", field, "--json").out)
        assert scores["accuracy"] == 1
        assert (scores[key] if field == "upos" else scores[key]["gold"]) == 1


def test_lemmas_have_no_limit_and_no_table_of_labels(write):
    rows = [f"1\tw{n}s\tw{n}" + "\t_" * 7 + "\n\n" for n in range(6000)]
    write("gold", "".join(rows)), write("pred", "".join(rows).replace("0\t_", "0s\t_"))
    scores = json.loads(
        lrtag("eval", "gold", "pred", "--field=lemma", "--json", "--html=a.html").out
    )
    assert (scores["accuracy"], scores["labels"]) == (0.9, {})


def test_the_order_of_features_is_no_error(write):
    (
        write("gold", row(1, "a", feats="Case=Nom|Own=1")),
        write("pred", row(1, "a", feats="Own=1|Case=Nom")),
    )
    assert json.loads(lrtag("eval", "gold", "pred", "--field=feats", "--json").out)["accuracy"] == 1


@pytest.mark.parametrize(
    ("links", "words"),
    [
        ("1-2 2-3 3-4\n1-1 2-3\n", "count from 1; `"),
        ("1-0 2-1 3-2\n0-0 2-1\n", "sides swapped; `lrtag convert --swap`"),
        ("2-1 3-2 4-3\n1-1 3-2\n", "--one-based --swap"),
    ],
)
def test_links_by_another_convention_are_not_scored(write, links, words):
    write("gold", "0-1 1-2 2-3\n0-0 1-2\n")
    assert words in refused("eval", "--links", "gold", stdin=links)
    poor = lrtag("eval", "--links", "gold", "--json", stdin="0-0 1-1 2-2\n0-0 2-1\n")
    assert json.loads(poor.out)["aer"] == pytest.approx(0.8)

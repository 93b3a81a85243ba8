import json

import numpy as np
import pytest
from helpers import conllu_of, lrtag, refused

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

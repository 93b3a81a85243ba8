import json
from itertools import product

import numpy as np
import pytest
from helpers import EXAMPLE, chopped, column, conllu_of, lrtag, refused, word_rows

from lrtag.data.fields import POS
from lrtag.formats import documents
from lrtag.training.gold import merged

TRAIN, TEST, RAW = (EXAMPLE / name for name in ("train.conllu", "test.conllu", "raw.txt"))


def marked(text):
    """The sentence and place of each word that is asked for."""
    blocks = map(word_rows, text.split("\n\n"))
    return {
        (tuple(cells[1] for cells in rows), n)
        for rows in blocks
        for n, cells in enumerate(rows)
        if "Annotate=Yes" in cells[9]
    }


def test_select_asks_for_doubtful_words_and_never_twice(model, write):
    first = lrtag("select", "-m", model, TEST, "--words", 30).out
    assert len(marked(first)) == first.count("Guess=") == 30
    assert len({words for words, _ in marked(first)}) == first.count("\n\n")
    assert set(column(first, 3)) == {"_"}
    tagged = lrtag("tag", "-m", model, "--confidence", stdin=first).out
    doubts = {True: [], False: []}
    for misc in column(tagged, 9):
        doubts["Annotate" in misc].append(1 - float(misc.rpartition("=")[2]))
    assert np.mean(doubts[True]) > 2 * np.mean(doubts[False])

    rows = [line.split("\t") for line in first.split("\n")]
    for cells in rows:
        if "Annotate=Yes" in cells[-1]:
            cells[3] = "NOUN"
    write("done", "\n".join(map("\t".join, rows)))
    second = lrtag("select", "-m", model, TEST, "--words", 1000, "--exclude", "done").out
    assert len(marked(second)) == 599 - 30
    assert not marked(second) & marked(first)


def test_a_first_choice_is_varied_and_whole_sentences_can_be_chosen():
    words = [words[n].lower() for words, n in marked(lrtag("select", RAW, "--words", 50).out)]
    assert {"die", "nie"} <= set(words)
    assert len(set(words)) > 35
    whole = lrtag("select", RAW, "--words", 100, "--sentences", "--field", "Supersense").out
    assert 100 <= len(marked(whole)) == whole.count("Unknown=Supersense") < 125


def test_copies_of_a_sentence_merge_and_conflicts_are_named(caplog):
    rounds = conllu_of("a/DET b/NOUN c", "d/X"), conllu_of("a b/VERB c/ADV")
    gold = merged([documents.load(chopped(text), [POS]) for text in rounds], [POS])
    assert gold.labelled(POS).annotation.values() == ["DET", "VERB", "ADV", "X"]
    assert "'b' is 'NOUN' in input, line 2, but 'VERB' in input, line 2" in caplog.text


def test_suspects_are_the_spoilt_labels(write):
    lines = TRAIN.read_text().split("\n")
    spoilt = [n for n, line in enumerate(lines) if "\tdie\t_\tDET" in line][::25]
    for number, tag in zip(spoilt, ["DTE", "VERB", "ADJ", "NUM", "ADV"], strict=False):
        lines[number] = lines[number].replace("DET", tag)
    write("gold", "\n".join(lines))
    found = json.loads(lrtag("check", "gold", "--suspects", "--json", "--top", 10).out)["suspects"]
    assert len({n + 1 for n in spoilt[:5]} & {suspect["line"] for suspect in found}) >= 3
    assert (found[0]["label"], found[0]["suggestion"]) == ("DTE", "DET")


def test_confidences_are_about_as_high_as_the_accuracy(model):
    tagged = lrtag("tag", "-m", model, TEST, "--confidence").out
    right = np.array(column(tagged, 3)) == np.array(column(TEST.read_text(), 3))
    confidences = np.array([float(misc.rpartition("=")[2]) for misc in column(tagged, 9)])
    assert abs(confidences.mean() - right.mean()) < 0.08
    assert right[confidences < 0.7].mean() < 0.8 < 0.95 < right[confidences > 0.95].mean()


def test_split_loses_nothing_and_its_samples_nest(write, tmp_path):
    def parts(pattern):
        return [set(f.read_text().split("\n\n")[:-1]) for f in sorted(tmp_path.glob(pattern))]

    whole = set(TRAIN.read_text().split("\n\n")[:-1])
    lrtag("split", TRAIN, "--ratios", "2:1:1", "-o", "r")
    assert list(map(len, parts("r.*"))) == [33, 33, 66]
    assert set().union(*parts("r.*")) == whole
    lrtag("split", TRAIN, "--folds", 3, "-o", "f")
    assert set().union(*parts("f.*.test.*")) == whole
    assert [whole - test for test in parts("f.*.test.*")] == parts("f.*.train.*")
    lrtag("split", "--sizes", "100,0.5k", "-o", "s", stdin=TRAIN.read_text())
    lrtag("split", TRAIN, "--sizes", "100", "-o", "t", "--seed", 1)
    assert parts("t.*")[0] != parts("s.*")[0] < parts("s.*")[1]
    assert "only 1,501 words" in refused("split", TRAIN, "--sizes", "2k", "-o", "s")


def test_curve_rises_and_reuses_only_cells_of_the_same_inputs(write, tmp_path):
    write("gold", TRAIN.read_text())
    options = "curve", "--gold", "gold", "--recipe", "tnt", "--folds", 3, "-o", "curve.tsv"
    lrtag(*options, "--gold-sizes", "100")
    assert lrtag(*options, "--gold-sizes", "100,800").err.count("reused") == 3
    _, small, large = (x.split("\t") for x in (tmp_path / "curve.tsv").read_text().splitlines())
    assert float(large[3]) > float(small[3]) + 0.1
    write("gold", TEST.read_text())
    assert "reused" not in lrtag(*options, "--gold-sizes", "100").err


def test_a_grid_makes_vectors_once_for_each_raw_size():
    sizes = "--gold-sizes", "50,100", "--raw-sizes", "0,3k"
    done = lrtag("curve", "--gold", TRAIN, "--raw", RAW, "--test", TEST, *sizes)
    cells = [line.split("\t")[1:3] for line in done.out.splitlines()[1:]]
    assert cells == [["50", "0"], ["100", "0"], ["50", "3000"], ["100", "3000"]]
    assert done.err.count("Learning word vectors") == 1


def test_the_paired_test_matches_enumeration(write):
    first, second = [3, 1, 2, 0, 1, 2, 3], [3, 3, 3, 2, 0, 3, 3]
    for name, counts in (("gold", [3] * 7), ("a", first), ("b", second)):
        write(name, conllu_of(*(" ".join(["w/X"] * n + ["w/SYM"] * (3 - n)) for n in counts)))
    gaps = np.subtract(second, first)
    exact = np.mean([abs(gaps @ signs) >= gaps.sum() for signs in product([-1, 1], repeat=7)])
    found = json.loads(lrtag("eval", "gold", "a", "b", "--json").out)
    assert found["difference"] == pytest.approx(5 / 21)
    assert found["p_value"] == pytest.approx(exact, abs=0.015)

import io
import json
import random
import re
from collections import Counter
from itertools import pairwise

import morfessor
import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import EXAMPLE, ROOT, accuracy, chopped, column, lrtag, refused, row, shell
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lrtag.data.arrays import unit_rows
from lrtag.data.corpus import Annotation, Corpus
from lrtag.features import counts, cues
from lrtag.features.morphs import placed_morphs
from lrtag.formats import cue_lines, npy, vec
from lrtag.formats.npy import Vectors
from lrtag.papers.magistry2018.morph_costs import MorphCosts
from lrtag.papers.magistry2018.morph_splitter import Segmenter

TRAIN, TEST, RAW = (EXAMPLE / name for name in ("train.conllu", "test.conllu", "raw.txt"))
LACHA = (
    row(1, "às", "SCONJ", misc="MSeg=às")
    + row(2, "Làcha", misc="MSeg=Làch-a")
    + row(3, "gìtt", "VERB", misc="MSeg=gìt-t")
    + row(4, "'s", "PRON", misc="MSeg='s")
)


def cues_of(word, *options, text=LACHA):
    lines = lrtag("extract-cues", *options, stdin=text).out.splitlines()
    return sorted(line.partition("\t")[2] for line in lines if line.startswith(f"{word}\t"))


def grouped_cues(lines=40_000):
    """Four classes of words, each with cues of its own and some that all share."""
    rng = random.Random(0)
    words = (rng.randrange(80) for _ in range(lines))
    return "".join(f"W{w}\t{rng.choice([w % 4, 'any'])} {rng.randrange(70)}\n" for w in words)


def test_the_papers_example():
    expected = """morpheme Làch-  morpheme -a  prev-form às  prev-tag SCONJ  prev-funct-word às
        next-morph gìt-  next-morph -t  next-form gìtt  next-tag VERB  next-funct-word 's"""
    assert cues_of("Làcha") == sorted(re.split(r"\s\s+", expected))


def test_kinds_and_closed_classes_can_be_chosen():
    assert cues_of("Làcha", "--cues", "form,next-tag") == [
        "next-form gìtt",
        "next-tag VERB",
        "prev-form às",
    ]
    options = "--cues", "funct-word", "--closed-classes", "VERB"
    assert cues_of("Làcha", *options) == ["next-funct-word gìtt"]
    assert cues_of("b", text="a\nb c\nd\n") == ["next-form c"]
    assert "none of morpheme" in refused("extract-cues", "--cues", "rhyme", status=2)
    assert "--closed-classes" in lrtag("extract-cues", stdin=row(1, "a", "n")).err


WORDS = st.tuples(st.sampled_from(["a", "Bc", "d-e-f"]), st.sampled_from(["DET", "NOUN", None]))


@given(st.lists(st.lists(WORDS, min_size=1, max_size=5), min_size=1, max_size=4))
def test_lines_and_counts_hold_the_same_cues(sentences):
    corpus = Corpus.of_sentences([[word for word, _ in words] for words in sentences])
    tags = Annotation.of_values([tag for words in sentences for _, tag in words])
    text = cues.CueText(corpus, Annotation.of_values(corpus.forms()), tags)
    lines = cues.render(text, list(cues.KINDS))
    expected = Counter(tuple(line.split("\t")) for line in lines.splitlines())
    streamed = counts.count_stream(cue_lines.read(chopped(lines, 50)))
    for table in (counts.count_cues(text, list(cues.KINDS)), streamed):
        found = {(table.words[w], table.cues[c]): n for (w, c), n in table.matrix.todok().items()}
        assert found == expected
        assert table.frequencies().tolist() == corpus.counts().tolist()
    nearest = Counter(
        (word, "prev-funct-word " + [w for w, tag in words[:n] if tag == "DET"][-1])
        for words in sentences
        for n, (word, _) in enumerate(words)
        if "DET" in dict(enumerate(tag for _, tag in words[:n])).values()
    )
    assert {pair: n for pair, n in expected.items() if "prev-funct" in pair[1]} == nearest


def test_counting_in_several_merges(monkeypatch):
    monkeypatch.setattr(counts, "_PAIRS_AT_ONCE", 10)
    lines = grouped_cues(2000)
    table = counts.count_stream(cue_lines.read(chopped(lines, 99)))
    found = {f"{table.words[w]}\t{table.cues[c]}": n for (w, c), n in table.matrix.todok().items()}
    assert found == Counter(lines.splitlines())


def test_segment_finds_endings_and_its_model_handles_new_words(write):
    stems = ["".join(random.Random(n).choices("bdfgkmprt", k=5)) for n in range(60)]
    write("raw", " ".join(stem + ending for stem in stems for ending in ("ilo", "usa", "ene", "")))
    out = lrtag("segment", "raw", "--save", "model").out
    assert column(out, 9)[0] == f"MSeg={stems[0]}-ilo"
    assert lrtag("segment", "raw", "-m", "model").out == out == lrtag("segment", "raw").out
    with open("model", encoding="utf-8") as model:
        assert json.load(model)["kind"] == "morfessor"
    new = lrtag("segment", "-m", "model", stdin=f"{stems[0].upper()}{stems[1]}usa a|b 12-3\n").out
    assert column(new, 9) == [f"MSeg={stems[0].upper()}-{stems[1]}-usa", "_", "MSeg=12---3"]
    assert "morfessor" in lrtag("info", "model").out
    assert "damaged" in refused("segment", "raw", "-m", write("bad", b"\x80\x04K\x01."))


def test_new_words_are_split_as_cheaply_as_morfessor_splits_them():
    rng = random.Random(0)
    morphs = ["".join(rng.choices("abcdé", k=rng.randint(1, 5))) for _ in range(40)]
    model = morfessor.BaselineModel()
    model.load_data([(1, "".join(rng.choices(morphs, k=2))) for _ in range(300)])
    model.train_batch(max_epochs=1)
    words = ["".join(rng.choices([*morphs, "xy"], k=rng.randint(1, 12))) for _ in range(300)]
    found = MorphCosts(dict(model.get_constructions()), 300).ends(words)

    def cost(pieces):  # of a word, the library counts an end for each piece
        end = model.viterbi_segment("")[1]
        return sum(model.viterbi_segment(piece)[1] - end for piece in pieces)

    same = 0
    for word, ends in zip(words, found, strict=True):
        ours = [word[start:stop] for start, stop in pairwise([0, *ends])]
        assert cost(ours) == pytest.approx(cost([word]))
        same += ours == model.viterbi_segment(word)[0]
    assert same > 290  # the others are ties


@given(st.text("abİ\u0329-1", min_size=1, max_size=9))
def test_morphs_spell_their_word_and_marks_stay_on_their_letters(word):
    (segmented,) = Segmenter([["a", "b"], ["b", "\u0329"], ["a", "a", "a"]]).segment([word])
    placed = placed_morphs(segmented)
    morphs = (
        [placed[0][:-1], *(m[1:-1] for m in placed[1:-1]), placed[-1][1:]]
        if placed
        else [segmented]
    )
    assert "".join(morphs) == word
    assert not re.search("[ab]-\u0329", segmented)


@pytest.mark.parametrize("method", ["skipgram", "svd"])
def test_words_with_like_cues_get_like_vectors_on_any_threads(method):
    options = "--method", method, "--dim", 12
    runs = [
        lrtag("train-mse", *options, "--threads", n, stdin=grouped_cues()).stdout for n in (1, 3)
    ]
    assert runs[0] == runs[1]
    array = np.load(io.BytesIO(runs[0]), allow_pickle=False)
    assert array["vector"].shape == (80, 12)
    classes = np.array([int(word.removeprefix("w")) % 4 for word in array["word"]])
    likeness = unit_rows(array["vector"]) @ unit_rows(array["vector"]).T
    same = classes[:, None] == classes
    assert likeness[same].min() > likeness[~same].max()


def test_min_count_counts_occurrences_and_not_lines():
    lines = "a\tprev-form x\na\tnext-form x\n" * 2 + "\n" + "b\tprev-form x\nb\tnext-form x\n" * 3
    out = lrtag(
        "train-mse", "--min-count", 3, stdin=lines + ("c" * 65 + "\tprev-form x\n") * 3
    ).stdout
    assert np.load(io.BytesIO(out))["word"].tolist() == ["b"]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("a\tb\na b\n", "line 2: 'a b' is not"),
        ("a\tb\tc\nd\n", "line 1"),
        ("a\t\n", "line 1"),
        ("", "--min-count"),
    ],
)
def test_malformed_cues_are_refused(lines, words):
    assert words in refused("train-mse", stdin=lines)


@given(
    arrays(np.float32, (4, 3), elements=st.floats(width=32, allow_nan=False, allow_infinity=False))
)
def test_vectors_come_back_from_both_formats(matrix):
    vectors = Vectors(["</s>", "\u00a0", "a\u2028b", "7"], matrix)
    for as_text in (False, True):
        found = vec.read_vectors(chopped(b"".join(vec.dumps(vectors, as_text)), 20))
        assert found.words == vectors.words
        assert np.array_equal(found.matrix, matrix)


def test_convert_goes_both_ways_and_gensim_opens_the_result(write):
    write("in.vec", "\ufeff3 2\r\ne\u0301 0.5 -1 \r\n\r\nb 1e-3 2 \r\né 9 9")
    lrtag("convert", "in.vec", "-o", "v.npy")
    lrtag("convert", "v.npy", "-o", "out.vec")
    opened = KeyedVectors.load_word2vec_format("out.vec")
    assert opened.index_to_key == np.load("v.npy")["word"].tolist() == ["é", "b"]
    assert opened["é"].tolist() == [0.5, -1]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("2 2\ndie 1 2\nen 1\n", "line 3: the vector has 1 numbers, not 2"),
        ("die 1 2\nen nan 1\n", "line 2: the vector holds NaN"),
        ("die 1,5 2,5\n", "line 1: '1,5 2,5 ' is not a vector"),
        ("3 2\ndie 1 2\n", "promises 3"),
        ("2 1\nслово 1\n, 2\n", "does not overlap"),
        (npy.dumps(np.zeros((2, 2))), "no word vectors"),
        (
            npy.dumps(npy.vectors_to_array(Vectors(["die"], np.array([[np.inf]])))),
            "'die' holds NaN",
        ),
        (npy.dumps(npy.vectors_to_array(Vectors(["die"], np.ones((1, 9)))))[:-3], "cut short"),
    ],
    ids=range(8),
)
def test_bad_vectors_are_refused(write, content, words):
    assert words in refused("train-tagger", TRAIN, "--vectors", write("v", content), "-o", "m")


def test_mimick_learns_what_spelling_tells(write):
    words = ["".join(random.Random(n).choices("bdfgk", k=6)) + "aei"[n % 3] for n in range(600)]
    write(
        "v.npy", npy.dumps(npy.vectors_to_array(Vectors(words, np.eye(3)[np.arange(600) % 3] + 1)))
    )
    write("new", f"ggggggggge {words[0]} {words[0].upper()} 語\n")
    done = lrtag("mimick", "v.npy", "--words", "new", "-o", "w.npy", "--save", "m")
    learned, mean = map(float, re.findall(r"\d\.\d{3}", done.err))
    assert learned > 0.99 > mean
    extended = np.load("w.npy")
    assert extended["word"].tolist()[-3:] == ["ggggggggge", words[0].upper(), "語"]
    assert extended["vector"][-3:-1] == pytest.approx(np.array([[1, 2, 1], [2, 1, 1]]), abs=0.2)
    with open("w.npy", "rb") as first:
        assert lrtag("mimick", "v.npy", "--words", "new", "-m", "m").stdout == first.read()
    narrow = "--vectors", write("v.vec", "die 1 2\n"), "--mimick", "m"
    assert "width 3, but" in refused("train-tagger", TRAIN, *narrow, "-o", "t")


def test_the_recipe_and_the_separate_commands_agree(tmp_path):
    gold = TRAIN.with_name("senses.conllu")
    shell(f"make -C {ROOT}/examples/mse GOLD={gold} OUT={tmp_path}")
    lrtag("build", "--recipe", "mse", "--gold", gold, "--raw", RAW, "-o", tmp_path / "whole")
    whole, staged = (
        lrtag("tag", "-m", tmp_path / name, "--confidence", TEST).out
        for name in ("whole", "tagger2.lrtag")
    )
    assert whole == staged
    assert accuracy(tmp_path / "whole", gold) > 0.85
    lrtag("train-tagger", TRAIN, "--vectors", tmp_path / "mse2.npy", "-o", tmp_path / "bilstm")
    assert accuracy(tmp_path / "bilstm") > 0.86


@pytest.mark.parametrize(
    "table",
    ["der\tdie\nHund\thond\n", 'My list\n\nder;die\r\n;\r\nHund;"hond"', "der die\nHund hond"],
)
def test_transposition_changes_what_the_model_sees_and_not_the_forms(model, write, table):
    out = lrtag(
        "tag", "-m", model, "--confidence", "--transpose", write("list", table), stdin="Der Hund\n"
    ).out
    plain = lrtag("tag", "-m", model, "--confidence", stdin="Die hond\n").out
    assert out == plain.replace("Die", "Der").replace("hond", "Hund")


def test_a_contradictory_word_list_is_refused(model, write):
    assert "line 2: 'a' is already" in refused(
        "tag", "-m", model, "--transpose", write("l", "a b\na c\n")
    )

import json
import re
import unicodedata

import conllu
import numpy as np
import pytest
import safetensors.numpy
from helpers import EXAMPLE, STORED, accuracy, column, conllu_of, lrtag, refused, row, word_rows

import lrtag as api
from lrtag.data.corpus import Corpus
from lrtag.formats import documents, model_file
from lrtag.formats.streams import Source
from lrtag.tagging.loading import read_model

TRAIN, TEST, RAW = (EXAMPLE / name for name in ("train.conllu", "test.conllu", "raw.txt"))
AWKWARD = (
    "# free text\n# sent_id = a\n"
    + row("1-2", "Dis", misc="SpaceAfter=No")
    + "1\tDit\tdit\tX\tp\tA=b\t2\tdep\t_\tNote=a=b|Flag\n"
    + row(2, "is")
    + row("2.1", "gap", "X")
    + row(3, "3 000")
    + "\n"
)


def relabelled(change):
    """The training corpus with each word's row changed."""
    lines = [line.split("\t") for line in TRAIN.read_text().split("\n")]
    for number, cells in enumerate(lines):
        if cells[0].isdigit():
            change(cells, number)
    return "\n".join(map("\t".join, lines))


def test_build_beats_annotation_alone(model, tmp_path):
    lrtag("train-tagger", TRAIN, "-o", tmp_path / "plain")
    assert 0.85 < accuracy(tmp_path / "plain") < accuracy(model)
    assert accuracy(model) > 0.91


def test_build_gives_the_same_bytes_for_any_threads_and_through_the_api(model, tmp_path):
    api.build(TRAIN, RAW, threads=1).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == model.read_bytes()


def test_build_copes_with_a_single_word_and_says_what_to_do_next(write):
    done = lrtag("build", "--gold", write("gold", conllu_of("ja/INTJ")), "-o", "my model")
    assert "1 annotated, 0 raw" in done.err
    assert "lrtag tag -m 'my model'" in done.err
    assert column(lrtag("tag", "-m", "my model", stdin="nee\n").out, 3) == ["INTJ"]


def test_only_the_field_changes(model):
    out = lrtag("tag", "-m", model, stdin=AWKWARD).out
    blank = re.compile(r"^(\d+\t[^\t]*\t[^\t]*\t)[^\t]*", re.MULTILINE)
    assert blank.sub(r"\1", out) == blank.sub(r"\1", AWKWARD)
    assert column(out, 3)[:2] == ["PRON", "AUX"]


def test_fill_keeps_labels_and_confidence_marks_only_new_ones(model):
    first, second, _ = word_rows(
        lrtag("tag", "-m", model, "--fill", "--confidence", stdin=AWKWARD).out
    )
    assert (first[3], first[9]) == ("X", "Note=a=b|Flag")
    assert second[3] == "AUX"
    assert 0.5 < float(second[9].removeprefix("Confidence=")) <= 1


def test_a_sentence_gets_the_same_bits_in_any_batch(model):
    tagger, corpus = read_model(Source(model)).heads[0], documents.load(Source(RAW)).corpus
    together = tagger.predict(corpus).probabilities
    for numbers in [np.array([n]) for n in range(0, len(corpus), 19)] + [np.arange(99, 2, -7)]:
        alone = tagger.predict(corpus.take(numbers)).probabilities
        assert np.array_equal(alone, together[corpus.words_of(numbers)])


def test_large_and_odd_input_is_tagged_whole_and_in_order(model):
    odd = " ".join(f"w{n}" for n in range(40_000)) + "\n" + "x" * 100_000 + "\n"
    once = column(lrtag("tag", "-m", model, RAW).out, 3)
    out = lrtag("tag", "-m", model, "--threads", 2, stdin=RAW.read_text() * 40 + odd).out
    assert column(out, 3)[:-40_001] == once * 40
    assert column(out, 1)[-40_001:] == odd.split()


def test_nfd_gets_the_tags_of_nfc(model):
    text = TEST.read_text()
    assert text != unicodedata.normalize("NFD", text)
    forms = [unicodedata.normalize(form, text) for form in ("NFC", "NFD")]
    composed, decomposed = (lrtag("tag", "-m", model, "--confidence", stdin=t).out for t in forms)
    assert unicodedata.normalize("NFC", decomposed) == composed


def test_partly_annotated_sentences_train_and_dev_is_accepted(tmp_path):
    partial = relabelled(lambda cells, n: cells.__setitem__(3, "_" if n % 2 else cells[3]))
    lrtag("train-tagger", "-", "--dev", TRAIN, "-o", tmp_path / "m", stdin=partial)
    assert "_" not in api.load(tmp_path / "m").labels
    assert accuracy(tmp_path / "m") > 0.78


@pytest.mark.parametrize(
    ("field", "number", "value"), [("xpos", 4, "n"), ("feats", 5, "A=b|C=d"), ("Kind", 9, "Kind=n")]
)
def test_any_field_can_be_tagged(model, tmp_path, field, number, value):
    other = "o" if field == "xpos" else "_"
    gold = relabelled(lambda c, _: c.__setitem__(number, value if c[3] == "NOUN" else other))
    lrtag("train-tagger", "--field", field, "-o", tmp_path / "m", stdin=gold)
    unmarked = row(1, "Die", misc=f"Unknown={field}") + row(2, "hond")
    out = lrtag("tag", "-m", tmp_path / "m", "-m", model, stdin=unmarked).out
    assert column(out, number) == [other, value]
    assert column(out, 3) == ["DET", "NOUN"]
    (tokens,) = api.load(tmp_path / "m").tag_token_lists(conllu.parse(unmarked))
    assert column(tokens.serialize(), number) == [other, value]


def test_models_for_one_field_are_interpolated(model, write):
    lrtag("train-tagger", "-o", "odd", stdin=conllu_of("die/INTJ"))
    for weight, label in ((0.1, "DET"), (10, "INTJ")):
        weights = "--weight", 1, "--weight", weight
        out = lrtag("tag", "-m", model, "-m", "odd", *weights, stdin="die hond\n").out
        assert column(out, 3)[0] == label


def test_models_with_different_tagsets_are_not_combined(model, write):
    lrtag("train-tagger", "--arch", "tnt", "-o", "own", stdin=conllu_of("die/lw hond/s blaf/ww"))
    assert "different tagsets for upos" in refused("tag", "-m", model, "-m", "own", TEST)


def test_the_api_agrees_with_the_command(model):
    loaded, sentences = api.load(model), conllu.parse(TEST.read_text() + AWKWARD)
    expected = column(lrtag("tag", "-m", model, stdin=TEST.read_text() + AWKWARD).out, 3)
    tagged = loaded.tag_token_lists(sentences)
    assert column("".join(s.serialize() for s in tagged), 3) == expected
    assert sentences[-1][1]["upos"] == "X"
    assert loaded.tag_sentences([[], ["Die", "hond"], []]) == [[], ["DET", "NOUN"], []]
    assert loaded.tag([]) == []
    assert len(loaded.tag(["", "a\nb"])) == 2
    with pytest.raises(api.UsageError, match="list of words"):
        loaded.tag("Die hond")


def test_a_field_without_labels_is_refused(write):
    write("gold", conllu_of("a/X"))
    assert "no word has a label in xpos" in refused(
        "build", "--gold", "gold", "--field", "xpos", "-o", "m"
    )
    assert "plain text" in refused("build", "--gold", RAW, "-o", "m")


def test_damaged_models_are_refused(model, write):
    data = model.read_bytes()
    flipped = data[:-99] + bytes([data[-99] ^ 1]) + data[-98:]
    stored = model_file.loads(data, "")
    stored.header["component0"]["output0"]["labels"] = ["A"]
    foreign = safetensors.numpy.save({"a": np.zeros(1)})
    renamed = data.replace(b"NOUN", b"NOON", 1)
    for bad in (b"", data[:999], data[:-1], flipped, renamed, foreign, model_file.dumps(stored)):
        assert "bad: this is not an lrtag model" in refused("tag", "-m", write("bad", bad), TEST)


def test_a_later_format_asks_for_an_upgrade(write):
    later = safetensors.numpy.save({}, {"lrtag": json.dumps({"format": 3})})
    assert "version 3" in refused("tag", "-m", write("later", later), TEST)


def test_info_describes_models_and_arrays(model, write):
    facts = json.loads(lrtag("info", model, "--json").out)
    assert (facts["kind"], facts["field"], len(facts["labels"])) == ("bilstm", "upos", 17)
    assert [entry["file"] for entry in facts["inputs"]] == ["train.conllu", "raw.txt"]
    np.save("v.npy", np.array([("a", [1, 2])], [("word", "U4"), ("vector", "f4", 2)]))
    assert "dim\t2" in lrtag("info", "v.npy").out
    np.save("objects.npy", np.array([{}]))
    assert "pickles" in refused("info", "objects.npy")


def test_corpus_cut_keeps_every_word():
    corpus = Corpus.of_sentences([list("abcde"), [], list("fg")]).cut(2)
    assert ["".join(corpus.sentence(n)) for n in range(len(corpus))] == ["ab", "cd", "e", "fg"]


def test_alsatian_from_a_thousand_words(shared, tmp_path):
    folder = shared / "data" / "pos" / "gsw"
    files = "--gold", folder / "train-1k.conllu.xz", "--raw", folder / "raw.txt.xz"
    lrtag("build", *files, "-o", tmp_path / "m")
    assert accuracy(tmp_path / "m", folder / "test.conllu.xz") > 0.81


@pytest.mark.parametrize(
    "name", sorted(path.name for kind in ("*.lrtag", "*.npy") for path in STORED.glob(kind))
)
def test_info_describes_every_kind_of_stored_file(name):
    assert f"kind\t{json.loads(lrtag('info', STORED / name, '--json').out)['kind']}\n" in (
        lrtag("info", STORED / name).out
    )

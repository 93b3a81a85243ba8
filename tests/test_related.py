import re
from functools import cache

import numpy as np
import pytest
from helpers import EXAMPLE, accuracy, column, conllu_of, lrtag, refused, word_rows

import lrtag as api
from lrtag.data.corpus import Corpus
from lrtag.features.sound_changes import Letters, SoundChanges
from lrtag.training.counterparts import CommonWords
from lrtag.training.relexifying import transliterated

TRAIN, RAW = EXAMPLE / "train.conllu", EXAMPLE / "raw.txt"
SOURCE, TARGET = EXAMPLE / "parallel.en.conllu", EXAMPLE / "parallel.af.txt"
# Cyrillic letters, in which d has become t, v has become f, and r has become l.
SHIFTED = "абктефгхийклмнопклстуфвсыз"


def respelt(letters, file=TRAIN):
    """The example's annotation as a made-up language."""
    latin = "abcdefghijklmnopqrstuvwxyz"
    table = str.maketrans(latin + latin.upper(), letters + letters.upper())
    text = re.sub(r"(?m)^#.*\n", "", file.read_text("utf-8"))
    return re.sub(r"(?m)^(\d+\t)([^\t]+)", lambda m: m[1] + m[2].translate(table), text)


def test_the_edit_model_sums_over_every_alignment():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abe0-"), size)) for size in rng.integers(0, 6, 12)]
    pairs = np.indices((12, 12)).reshape(2, -1)
    model = SoundChanges.untrained(Letters.of(words), Letters.of(words), pairs)
    model = model.retrained(rng.random(144))

    @cache
    def chance(ours, theirs):
        if not (ours and theirs):
            return float(ours == theirs)
        substitute, insert, (delete,) = np.split(model.edits[theirs[0]], [29, 58])
        return (
            substitute[ours[0]] * chance(ours[1:], theirs[1:])
            + insert[ours[0]] * chance(ours[1:], theirs)
            + delete * chance(ours, theirs[1:])
        )

    ours, theirs = (np.split(x.codes, x.offsets[1:-1]) for x in (model.ours, model.theirs))
    expected = [chance(tuple(ours[a]), tuple(theirs[b])) for a, b in pairs.T]
    assert np.allclose(model.chances(), expected, rtol=1e-9, atol=0)


def test_a_regular_sound_change_is_learned():
    rng = np.random.default_rng(0)
    theirs = ["".join(rng.choice(list("ptkmnaiu"), 7)) for _ in range(100)]
    ours = [word.replace("p", "f") for word in theirs] + ["fatimana", "katimana"]
    pairs = np.array([range(102), [*range(101), 100]])
    model = SoundChanges.untrained(Letters.of(ours), Letters.of([*theirs, "patimana"]), pairs)
    assert model.chances()[100] < 2 * model.chances()[101]
    learned = model.retrained(np.append(np.ones(100), [0, 0])).chances()
    assert learned[100] > 30 * learned[101]


def test_foreign_letters_become_ours():
    ours = CommonWords(Corpus.of_sentences([["шана", "ат"]]), 10)
    assert transliterated(Corpus.of_sentences([["Tana", "3,", "ат"]]), ours) == ["Тана", "3,", "ат"]


def test_a_relative_in_another_script_needs_only_raw_text(write):
    write("relative", respelt(SHIFTED))
    write("stranger", conllu_of(*["xoxo/NOUN qiq/VERB zuzu/ADJ"] * 3))
    done = lrtag("build", "--related=relative", "--related=stranger", "--raw", RAW, "-o", "m")
    assert "% of the vocabulary has a counterpart in relative. It is used" in done.err, done.err
    assert "in stranger. It is left out" in done.err
    assert accuracy("m") > 0.8


def test_an_unrelated_language_changes_nothing(write):
    write("stranger", respelt("nopqrstuvwxyzabcdefghijklm", SOURCE))
    write("gold", "\n\n".join(TRAIN.read_text("utf-8").split("\n\n")[:60]) + "\n\n")
    lrtag("build", "--gold", "gold", "-o", "plain")
    done = lrtag("build", "--gold", "gold", "--related", "stranger", "-o", "m")
    assert "left out" in done.err
    assert lrtag("tag", "-m", "m", TARGET).out == lrtag("tag", "-m", "plain", TARGET).out


def test_the_gold_keeps_its_conventions_and_its_words(write):
    write("relative", "1-2\tdie\t_\t_\t_\t_\t_\t_\t_\t_\n" + respelt(SHIFTED))
    sentences = TRAIN.read_text("utf-8").replace("\tDET\t", "\tPRON\t").split("\n\n")
    write("gold", "\n\n".join(sentences[:15]) + "\n\n")
    built = api.build("gold", related="relative")
    assert "DET" not in built.labels
    (tagged,) = built.tag_text("Die man sien die hond.")
    assert [word["upos"] for word in tagged] == ["PRON", "NOUN", "VERB", "PRON", "NOUN", "PUNCT"]


def test_a_relative_needs_labels_and_text_of_our_own(write):
    assert "--raw" in refused("build", "--related", TRAIN, "-o", "m", status=2)
    assert "no word has a label" in refused("build", "--related", RAW, "--raw", RAW, "-o", "m")


@pytest.fixture
def english(write):
    lrtag("train-tagger", SOURCE, "--arch", "tnt", "-o", "en")
    write("en.txt", lrtag("convert", SOURCE, "--to", "text").out)


def test_a_source_model_tags_the_source_on_the_way(english):
    piped = lrtag("project", "-", TARGET, stdin=lrtag("tag", "-m", "en", "en.txt").out).out
    assert lrtag("project", "--source-model", "en", "en.txt", TARGET).out == piped
    sources = "--source", SOURCE, "--source", "en.txt"
    done = lrtag("build", *sources, "--source-model", "en", "--target", TARGET, "-o", "m")
    assert "en gave en.txt its upos" in done.err
    assert accuracy("m") > 0.65


def test_sources_and_their_models_must_match(english):
    rest = "--target", TARGET, "-o", "m"
    assert "--source-model" in refused("build", "--source", "en.txt", *rest)
    options = "--source", SOURCE, "--source", SOURCE, "--source-model", "en"
    assert "No untagged source" in refused("build", *options, *rest, status=2)
    options = "--source-model", "en", "--field", "feats"
    assert "tags upos" in refused("project", *options, "en.txt", TARGET)


def test_project_carries_features_where_asked(write):
    write("source", conllu_of("dogs/NOUN/_/Number=Plur and/CCONJ"))
    write("target", "honde en nie\n")
    write("links", "0-0 1-1\n")
    files = "--align", "links", "source", "target"
    assert column(lrtag("project", *files).out, 5) == ["_"] * 3
    rows = word_rows(lrtag("project", "--field", "upos,feats", *files).out)
    assert [cells[5] for cells in rows] == ["Number=Plur", "_", "_"]
    assert ["Unknown=feats" in cells[9] for cells in rows] == [False, False, True]


def test_features_are_borrowed_with_the_tags_that_they_go_with(write):
    nouns = [f"{a}{b}t" for a in "bdklms" for b in "aiu"]
    plural, singular = "NOUN/_/Number=Plur", "NOUN/_/Number=Sing"
    write("relative", conllu_of(*(f"{n}ar/{plural} pe/ADP {n}/{singular}" for n in nouns)))
    write("raw", "".join(f"{noun}or fe {noun}\n" for noun in nouns))
    lrtag("build", "--related=relative", "--raw=raw", "--field=upos,feats", "-o", "m")
    tagged = lrtag("tag", "-m", "m", stdin="katitor fe lusit\n").out
    assert column(tagged, 3) == ["NOUN", "ADP", "NOUN"]
    assert column(tagged, 5) == ["Number=Plur", "_", "Number=Sing"]

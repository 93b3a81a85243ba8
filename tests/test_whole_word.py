"""All columns in one model, on an invented language with prefixes, suffixes and stem changes."""

import json
import pickle
import random
from dataclasses import replace

import numpy as np
import pytest
from helpers import chopped, column, lrtag, refused, word_rows
from hypothesis import given
from hypothesis import strategies as st

import lrtag as api
from lrtag.data.corpus import Corpus
from lrtag.data.fields import FEATS_FIELD, LEMMA_FIELD, WORD_COLUMNS, sorted_features
from lrtag.formats import documents
from lrtag.model.label_codecs import LabelCodec
from lrtag.model.lemmas.edits import Edits, hasher_of
from lrtag.training.gold import merged
from lrtag.training.lemmas import train_lemmatizer

CASES, NUMBERS = {"Nom": "", "Acc": "n", "Loc": "ssa"}, {"Sing": "", "Plur": "wa"}


def stem(rng):
    return "".join(rng.choice(letters) for letters in ("ptmlsv", "aeiou", "lrmn", "aeiou"))


def noun(rng, case, number):
    """The plural has a prefix, and weakens the stem's kk to g."""
    lemma = stem(rng) + rng.choice(["kka", "kko", "ma", "lo"])
    form = lemma.replace("kk", "g") if number == "Plur" else lemma
    feats = f"Case={case}|Number={number}"
    return NUMBERS[number] + form + CASES[case], lemma, "NOUN", "n", feats


def sentence(rng, bundles):
    root, is_past, name = stem(rng), rng.random() < 0.5, stem(rng).capitalize() + "x"
    form, tense = (f"ze{root}tu", "Past") if is_past else (f"{root}tu", "Pres")
    return [
        ("Ha", "ha", "DET", "d", "_"),
        noun(rng, *rng.choice(bundles)),
        (form, root + "da", "VERB", "v", f"Mood=Ind|Tense={tense}"),
        (name + "n", name, "PROPN", "n", "Case=Acc"),
        (".", ".", "PUNCT", "p", "_"),
    ]


def corpus(seed, count, bundles):
    rng = random.Random(seed)
    return "".join(
        "".join("\t".join([str(n), *word, *"____"]) + "\n" for n, word in enumerate(words, 1))
        + "\n"
        for words in (sentence(rng, bundles) for _ in range(count))
    )


NEW = ("Loc", "Plur")
SEEN = [(case, number) for case in CASES for number in NUMBERS if (case, number) != NEW]
GOLD, TEST = corpus(0, 120, SEEN), corpus(1, 40, SEEN)


def text_of(conllu):
    return "".join(" ".join(column(block, 1)) + "\n" for block in conllu.split("\n\n")[:-1])


def blanked(conllu, *columns):
    rows = [line.split("\t") for line in conllu.split("\n")]
    return "\n".join("\t".join("_" if n in columns else c for n, c in enumerate(r)) for r in rows)


def agreement(found, wanted, number):
    return np.mean(np.array(column(found, number)) == column(wanted, number))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("whole") / "all.lrtag"
    lrtag("build", "--gold", "-", "--field", "all", "-o", path, stdin=GOLD)
    return path


def test_every_column_of_new_words_is_right(whole):
    tagged = lrtag("tag", "-m", whole, stdin=text_of(TEST)).out
    assert [agreement(tagged, TEST, number) > 0.95 for number in (2, 3, 4, 5)] == [True] * 4
    assert json.loads(lrtag("info", whole, "--json").out)["fields"] == api.load(whole).fields
    assert api.load(whole).fields == ["upos", "xpos", "feats", "lemma"]


def test_the_api_gives_what_the_command_gives_also_in_another_process(whole):
    tagged = lrtag("tag", "-m", whole, stdin=text_of(TEST)).out
    model = pickle.loads(pickle.dumps(api.load(whole)))
    sentences = [line.split() for line in text_of(TEST).splitlines()]
    for field, number in ((None, 3), ("feats", 5), ("lemma", 2)):
        labels = [label for row in model.tag_sentences(sentences, field) for label in row]
        assert labels == column(tagged, number)
    with pytest.raises(api.UsageError, match="not Supersense"):
        model.tag(["Ha"], "Supersense")


def test_a_bundle_that_the_gold_lacks_is_predicted(whole):
    tagged = lrtag("tag", "-m", whole, stdin=text_of(corpus(2, 40, [NEW]))).out
    assert "Case=Loc|Number=Plur" not in GOLD
    assert column(tagged, 5).count("Case=Loc|Number=Plur") >= 20


def test_no_feature_appears_with_a_tag_that_never_has_it(whole):
    words = column(TEST, 1)
    random.Random(0).shuffle(words)
    tagged = lrtag("tag", "-m", whole, "--no-tokenize", stdin=" ".join(words)).out

    def pairs(conllu):
        return {(row[3], part) for row in word_rows(conllu) for part in row[5].split("|")}

    assert {pair for pair in pairs(tagged) - pairs(GOLD) if pair[1] != "_"} == set()


def test_fill_keeps_to_the_columns_that_are_there(whole):
    as_verbs = blanked(TEST, 2, 4, 5).replace("NOUN", "VERB")
    filled = lrtag("tag", "-m", whole, "--fill", stdin=as_verbs).out
    assert column(filled, 3) == column(as_verbs, 3)
    assert all("Case" not in row[5] for row in word_rows(filled) if row[3] == "VERB")
    with_moods = blanked(TEST, 2, 3, 4).replace("Case=Acc\t", "Mood=Ind|Tense=Past\t")
    filled = lrtag("tag", "-m", whole, "--fill", stdin=with_moods).out
    assert {row[3] for row in word_rows(filled) if "Mood" in row[5]} == {"VERB"}


def test_unchecked_guesses_are_never_learned(whole, write):
    guesses = lrtag("tag", "-m", whole, "--unchecked", stdin=text_of(TEST)).out
    assert "no word has a label" in refused("build", "--gold", "-", "-o", "m", stdin=guesses)
    options = "--sentences", "--guesses", "--words", 20
    chosen = lrtag("select", "-m", whole, *options, stdin=text_of(TEST)).out
    assert "_" not in column(chosen, 2) + column(chosen, 3)
    document = documents.load(chopped(chosen), WORD_COLUMNS)
    assert not any(map(document.has, WORD_COLUMNS))


def test_a_rebuild_learns_a_renamed_label_and_keeps_the_fields(whole, write):
    write("gold", GOLD.replace("\tp\t", "\tstop\t"))
    err = lrtag("build", "--init", whole, "--gold", "gold", "-o", "new").err
    assert "Fine-tuning" in err
    assert "Training the tagger" not in err
    tagged = lrtag("tag", "-m", "new", stdin=text_of(TEST)).out
    assert set(column(tagged, 4)) == {"d", "n", "v", "stop"}
    assert agreement(tagged, TEST, 2) > 0.95


def test_build_says_what_else_the_gold_has_and_writes_only_what_was_asked(write):
    write("gold", corpus(0, 4, SEEN))
    assert (
        "has xpos, feats, lemma. Add --field all" in lrtag("build", "--gold", "gold", "-o", "m").err
    )
    lrtag("build", "--gold", "gold", "--field", "lemma", "--field", "xpos", "-o", "m")
    rows = word_rows(lrtag("tag", "-m", "m", stdin="Ha .\n").out)
    assert [row[2:6] for row in rows] == [["ha", "_", "d", "_"], [".", "_", "p", "_"]]
    as_verbs = blanked(TEST, 2, 4).replace("PUNCT", "VERB")
    assert column(lrtag("tag", "-m", "m", stdin=as_verbs).out, 4)[4] == "p"
    assert column(lrtag("tag", "-m", "m", "--fill", stdin=as_verbs).out, 4)[4] == "v"
    lrtag("train-tagger", "gold", "--field", "xpos", "-o", "m")
    assert column(lrtag("tag", "-m", "m", stdin=as_verbs).out, 4)[4] == "p"
    assert column(lrtag("tag", "-m", "m", "--fill", stdin=as_verbs).out, 4)[4] == "v"
    write("bare", blanked(GOLD, 2))
    assert "no word has a label in lemma" in refused(
        "build", "--gold", "bare", "--field", "lemma", "-o", "m"
    )


def test_features_are_sorted_and_sentences_without_any_are_not_annotated():
    assert sorted_features("number=Plur|Case=Nom,Acc| NumType=Card") == (
        "Case=Acc,Nom|number=Plur|NumType=Card"
    )
    partial = GOLD.replace("Mood=Ind|Tense=Past", "Tense=Past|Mood=Ind") + blanked(TEST, 5)
    gold = merged([documents.load(chopped(partial), WORD_COLUMNS)], WORD_COLUMNS)
    assert gold.labels[FEATS_FIELD].known.tolist() == [True] * 600 + [False] * 200
    assert "Tense=Past|Mood=Ind" not in gold.labels[FEATS_FIELD].labels


def test_new_bundles_differ_in_one_value():
    codec = LabelCodec(["A=1|B=1", "A=1|B=2", "A=2|B=1", "_"], bundles=True)
    assert codec.new_bundles() == {"A=2|B=2": [1, 2]}


@pytest.mark.parametrize("told_by", ["text", "lexicon"])
def test_the_text_or_a_lexicon_decides_between_two_possible_lemmas(told_by):
    rng = random.Random(3)
    lemmas = [root + rng.choice("ou") for root in dict.fromkeys(stem(rng) for _ in range(250))]
    rows = "".join(f"1\t{lemma[:-1]}is\t{lemma}" + "\t_" * 7 + "\n\n" for lemma in lemmas[:100])
    gold = merged([documents.load(chopped(rows), [LEMMA_FIELD])], [LEMMA_FIELD])
    new = Corpus.of_sentences([[lemma[:-1] + "is" for lemma in lemmas[100:]]])

    def right(text, listed):
        lemmatizer = train_lemmatizer(gold, Corpus.of_sentences([text]), listed)
        return np.mean(np.array(lemmatizer.guess(new).annotation.values()) == lemmas[100:])

    assert right([], []) < 0.7
    assert (right(lemmas, []) if told_by == "text" else right([], lemmas)) > 0.9


WORDS = st.text("abké", min_size=1, max_size=7)


@given(st.lists(st.tuples(WORDS, WORDS), max_size=12), st.lists(WORDS, min_size=1, max_size=4))
def test_the_candidates_are_those_of_trying_every_edit(pairs, words):
    edits = Edits.learn([*pairs, ("bakab", "babab"), ("ékaa", "ébaa"), ("kbaba", "baba")])
    found = replace(edits, threshold=0).candidates(hasher_of(words))
    spelt = [edits.spelt(words[n], *edit) for n, *edit in zip(*found[:-1], strict=True)]
    assert hasher_of(spelt).whole(0).tolist() == found.hashes.tolist()
    wanted = []
    for word in words:
        for head, new_head in edits.starts.changes:
            cuts = [(word[n:], "") for n in range(2, len(word))]
            for tail, new_tail in {*edits.ends.changes, *cuts}:
                kept = word[len(head) : max(0, len(word) - len(tail))]
                if not (kept and word.startswith(head) and word.endswith(tail)):
                    continue
                wanted.append(new_head + kept + new_tail)
                wanted += [
                    new_head + kept[:at] + new + kept[at + len(old) :] + new_tail
                    for old, new in edits.inners.changes[1:]
                    for at in range(len(kept))
                    if kept.startswith(old, at) and len(kept) - at - len(old) <= 3
                ]
    assert sorted(spelt) == sorted(wanted)

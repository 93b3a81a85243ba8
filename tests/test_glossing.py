"""Glossing, on an invented language with class prefixes, case suffixes and homophones."""

import functools
import itertools
import json
import multiprocessing
import pickle
import random
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import conllu
import pytest
from helpers import column, lrtag, refused, row
from hypothesis import given, settings
from hypothesis import strategies as st

import lrtag as api
from lrtag.data.fields import misc_value
from lrtag.model.glosses.affixes import Affixes
from lrtag.model.glosses.analyses import BOUNDARIES, Morph, split
from lrtag.training.glosses.entries import pieces_of

NOUNS = dict(
    zip(
        ["dogo", "palu", "mirek", "sotan", "kuva", "lemur", "tovi", "garun", "besh", "olka"],
        ["pig", "bird", "child", "river", "stone", "house", "fish", "tree", "woman", "road"],
        strict=True,
    )
)
VERBS = {"fen": "see", "rus": "find", "holm": "carry", "wad": "want"}


def sentence(rng):
    """Words as (form, morphs, glosses), and a translation. A verb's -ke is PST at the end of the
    sentence and CVB before it; `zab` is `sell` or `buy`, which only the translation tells."""
    words, said = [], []
    for ending in ["CVB", "PST"][rng.randrange(2) :]:
        for case in (("ni", "ERG"), None):
            affixes = [*[("lar", "PL")] * rng.randrange(2), *filter(None, [case])]
            words.append([rng.choice(list(NOUNS.items())), *affixes])
            said.append(words[-1][0][1])
        verb = rng.choice([*VERBS.items(), ("zab", "sell"), ("zab", "buy")])
        words.append([("mu", "3"), verb, ("ke", ending)])
        said.insert(-1, verb[1])
    parts = [list(zip(*word, strict=True)) for word in words]
    return [("".join(m), "-".join(m), "-".join(g)) for m, g in parts], " ".join(said)


def gold_of(count, seed=0):
    rng, text = random.Random(seed), ""
    for words, said in (sentence(rng) for _ in range(count)):
        text += f"# translation = {said}\n"
        for n, (form, morphs, glosses) in enumerate(words, 1):
            pos = "VERB" if form.endswith("ke") else "NOUN"
            text += row(n, form, pos, misc=f"MSeg={morphs}|MGloss={glosses}")
        text += row(len(words) + 1, ".", "PUNCT") + "\n"
    return text


def words_of(*words, translation=None):
    """One sentence from words such as "dogo" or "dogo MSeg=dogo"."""
    rows = (row(n, w.split(" ")[0], misc=[*w.split(" "), "_"][1]) for n, w in enumerate(words, 1))
    return f"# translation = {translation}\n" * bool(translation) + "".join(rows) + "\n"


def tagged(model, text, *options):
    return column(lrtag("tag", "-m", model, *options, stdin=text).out, 9)


def glosses(model, text, *options):
    return [misc_value(misc, "MGloss") for misc in tagged(model, text, *options)]


@pytest.fixture(scope="module")
def gold(tmp_path_factory):
    path = tmp_path_factory.mktemp("glossing") / "gold.conllu"
    path.write_text(gold_of(80), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def glosser(gold):
    path = gold.with_suffix(".lrtag")
    lrtag("build", "--gold", gold, "--field", "gloss", "-o", path)
    return path


def test_context_decides_between_homophones_and_an_unknown_stem_keeps_its_affixes(glosser):
    text = "Dogolarni palu mufenke yiptolarni dogu mujomke .\n"
    assert tagged(glosser, text) == [
        "MSeg=dogo-lar-ni|MGloss=pig-PL-ERG",
        "MSeg=palu|MGloss=bird",
        "MSeg=mu-fen-ke|MGloss=3-see-CVB",
        "MSeg=yipto-lar-ni|MGloss=***-PL-ERG",
        "MSeg=dogu|MGloss=***",
        "MSeg=mu-jom-ke|MGloss=3-***-PST",
        "_",
    ]


def test_punctuation_joined_to_a_word_is_not_part_of_it(glosser):
    assert glosses(glosser, words_of("«dogoni", "palu,", "mufenke.»")) == [
        "pig-ERG",
        "bird",
        "3-see-PST",
    ]


def test_hyphens_in_a_word_part_its_morphs(glosser):
    assert glosses(glosser, words_of("dogo-ni", "palu-tovi")) == ["pig-ERG", "bird-fish"]


@pytest.mark.parametrize("sense", ["sell", "buy"])
def test_the_translation_chooses_a_sense(glosser, sense):
    text = words_of("dogoni", "palu", "muzabke", ".", translation=f"The pig {sense}s a bird.")
    assert glosses(glosser, text)[2] == f"3-{sense}-PST"
    (words,) = api.load(glosser).tag_token_lists(conllu.parse(text))
    assert words[2]["misc"] == {"MSeg": "mu-zab-ke", "MGloss": f"3-{sense}-PST"}


def test_given_morphs_are_used_unless_they_are_a_guess(glosser):
    words = "kuvalar MSeg=kuvalar", "x MSeg=Kuva=ni", "dogoni", "dogoni MSeg=d-ogoni|Unchecked=MSeg"
    found = tagged(glosser, words_of(*words))
    assert found[:2] == ["MSeg=kuvalar|MGloss=***", "MSeg=Kuva=ni|MGloss=stone=ERG"]
    assert [misc_value(misc, "MSeg") for misc in found[2:]] == ["dogo-ni"] * 2
    (given,) = api.load(glosser).tag_token_lists(conllu.parse(words_of(*words)))
    assert [word["misc"]["MGloss"] for word in given] == glosses(glosser, words_of(*words))


def test_fill_keeps_glosses_and_adds_only_morphs_that_fit_them(glosser):
    text = words_of("dogoni MGloss=sow", "yiptoni MGloss=fox-ERG", "palu Gloss=a.bird")
    assert tagged(glosser, text, "--fill")[1:] == [
        "MGloss=fox-ERG|MSeg=yipto-ni",
        "Gloss=a.bird|MSeg=palu|MGloss=bird",
    ]
    assert glosses(glosser, text, "--fill")[0] == "sow"
    assert glosses(glosser, text)[0] == "pig-ERG"
    assert glosses(glosser, words_of("palu MGloss=***"), "--fill") == ["bird"]


def test_confidence_is_low_where_the_model_cannot_know(glosser):
    found = tagged(glosser, "dogoni yipto muzabke .\n", "--confidence")
    sure, unknown, torn = (float(misc_value(misc, "MGlossConfidence")) for misc in found[:3])
    assert (sure > 0.95, unknown, 0.2 < torn < 0.95, found[3]) == (True, 0, True, "_")


def test_unchecked_glosses_are_not_gold_and_a_person_s_morphs_stay_theirs(glosser, write):
    text = words_of("dogoni", "palu MSeg=palu", ".")
    out = lrtag("tag", "-m", glosser, "--unchecked", stdin=text).out
    assert [misc_value(misc, "Unchecked") for misc in column(out, 9)] == [
        "MSeg,gloss",
        "gloss",
        None,
    ]
    message = refused("build", "--gold", write("g.conllu", out), "--field", "gloss", "-o", "m")
    assert "no word has a label in gloss" in message


def test_a_lexicon_supplies_morphs_and_a_rebuild_remembers_all(gold, write):
    write("morphs.tsv", "form\tpos\tgloss\nyipto\tn\tarctic fox\njom\tv\teat\n-su\t\tDAT\n")
    lrtag("build", "--gold", gold, "--field", "gloss", "--lexicon", "morphs.tsv", "-o", "a.lrtag")
    text, wanted = "yiptoni dogosu mujomke .\n", ["arctic.fox-ERG", "pig-DAT", "3-eat-PST", None]
    assert glosses("a.lrtag", text) == wanted
    write("more.conllu", words_of("vexo MSeg=vexo|MGloss=cloud", "palu MSeg=palu|MGloss=hen"))
    lrtag("build", "--init", "a.lrtag", "--gold", "more.conllu", "-o", "b.lrtag")
    assert glosses("b.lrtag", f"vexolar palu {text}") == ["cloud-PL", "hen", *wanted]


def test_a_lexicon_of_word_classes_gives_no_glosses(gold, write):
    write("pos.tsv", "yipto\tNOUN\njom\tVERB\n")
    message = refused(
        "build", "--gold", gold, "--field", "gloss", "--lexicon", "pos.tsv", "-o", "m"
    )
    assert "has no glosses" in message


def test_all_fields_include_glosses(write):
    write("gold.conllu", gold_of(12))
    write("stems.tsv", "yipto\tfox\njom\teat\n")
    model = api.build("gold.conllu", field="all", lexicon="stems.tsv", threads=1)
    assert model.fields == ["upos", "gloss"]
    assert model.tag(["yiptoni", "."], "gloss") == ["fox-ERG", "_"]
    assert model.tag(["yiptoni"], "MSeg") == ["yipto-ni"]


def test_a_stem_s_changes_spread_to_other_stems_from_a_tiny_gold(write):
    stems = {"kata": "cat", "bura": "ox", "mila": "bee", "sona": "sun"}
    words = [f"{stem} MSeg={stem}|MGloss={gloss}" for stem, gloss in stems.items()]
    words += [f"{s[:-1]}ut MSeg={s}-ut|MGloss={stems[s]}-PL" for s in ("kata", "bura", "mila")]
    model = api.build(write("gold.conllu", words_of(*words)), field="gloss")
    assert model.tag(["sonut"], "MSeg") + model.tag(["sonut"]) == ["sona-ut", "sun-PL"]


def test_toolbox_and_tables_go_round(glosser, write):
    write("in.txt", "\\ref 1\n\\tx dogoni palu muzabke.\n\\ft The pig sells a bird.\n")
    lrtag("tag", "-m", glosser, "in.txt", "-o", "out.txt")
    lrtag("tag", "-m", glosser, "in.txt", "-o", "out.tsv")
    for file in ("out.txt", "out.tsv"):
        found = [misc_value(misc, "MGloss") for misc in column(lrtag("convert", file).out, 9)]
        assert found == ["pig-ERG", "bird", "3-sell-PST", None], file


def test_gloss_with_a_capital_is_still_a_key_of_its_own(write):
    write("gold.conllu", words_of("a Gloss=x|MGloss=p", "b Gloss=y|MGloss=q"))
    write("pred.conllu", words_of("a Gloss=x|MGloss=p", "b Gloss=z|MGloss=q"))
    for field, wanted in (("Gloss", 0.5), ("gloss", 1)):
        out = lrtag("eval", "gold.conllu", "pred.conllu", "--field", field, "--json").out
        assert json.loads(out)["accuracy"] == wanted


GLOSSES = st.lists(st.sampled_from(["go", "cat", "PL", "1SG"]), min_size=1, max_size=3).map(
    "-".join
)


@settings(max_examples=4)
@given(st.lists(st.lists(st.tuples(GLOSSES, GLOSSES), min_size=1, max_size=4), min_size=2))
def test_morphemes_are_compared_by_their_place_in_the_sentence(tmp_path_factory, sentences):
    path = tmp_path_factory.getbasetemp() / "morphemes.conllu"
    gold, guess = (
        "".join(words_of(*(f"w MGloss={w[n]}" for w in s)) for s in sentences) for n in (0, 1)
    )
    path.write_text(gold)
    scores = json.loads(lrtag("eval", path, "-", "--field", "gloss", "--json", stdin=guess).out)
    rows = [["-".join(side).split("-") for side in zip(*s, strict=True)] for s in sentences]
    right = [sum(map(str.__eq__, *pair)) for pair in rows]
    assert scores["morpheme_accuracy"] == pytest.approx(sum(right) / sum(len(r[0]) for r in rows))
    words = [first == second for s in sentences for first, second in s]
    assert scores["accuracy"] == pytest.approx(sum(words) / len(words))


@given(st.lists(st.text("a-=~|.*'1İ\u0301", min_size=1, max_size=90), min_size=1, max_size=5))
def test_any_word_gets_one_gloss_for_each_morph(glosser, words):
    model = _loaded(glosser)
    for morphs, glossed in zip(model.tag(words, "MSeg"), model.tag(words), strict=True):
        assert "|" not in morphs + glossed
        assert any(len(split(morphs, m)[0]) == len(split(glossed, m)[0]) for m in BOUNDARIES)


_loaded = functools.cache(api.load)


@given(st.text("ab", max_size=4))
def test_the_best_affixes_are_those_of_exhaustive_search(text):
    stem, morphs = Morph("s", "s"), list(map(Morph, ["a", "a", "ab", "b"], "WXYZ", "----"))
    chains = [(morphs[0], morphs[3]), (morphs[2],), (morphs[3], morphs[1]), (morphs[2],), ()]
    affixes = Affixes([(stem, chain, [m.form for m in chain]) for chain in chains], {})
    every = (c for size in range(5) for c in itertools.product(morphs, repeat=size))
    best = max(affixes.score(stem, c) for c in every if "".join(m.form for m in c) == text)
    assert affixes.with_stem(stem, affixes.ways(text))[0][0] == pytest.approx(best)


@pytest.mark.parametrize(
    ("word", "morphs", "stem", "pieces"),
    [
        ("boxes", "box s", 0, "box es"),
        ("making", "make ing", 0, "mak ing"),
        ("nitobu", "n tobu", 1, "ni tobu"),
        ("sheep", "sheep s", 0, "sheep "),
    ],
)
def test_morphs_are_laid_over_a_word_s_letters(word, morphs, stem, pieces):
    assert pieces_of(word, morphs.split(" "), stem) == tuple(pieces.split(" "))


def test_glossing_needs_neither_torch_nor_numba(glosser):
    code = (
        "import sys, lrtag; print(lrtag.load(sys.argv[1]).tag(['dogoni']), "
        "{'torch', 'numba', 'scipy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code, glosser], capture_output=True, text=True)
    assert done.stdout == "['pig-ERG'] set()\n", done.stderr


def test_a_model_goes_to_a_spawned_worker(glosser):
    model = api.load(glosser)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(model.tag, ["dogolar"]).result() == ["pig-PL"]
    assert len(pickle.dumps(model)) < glosser.stat().st_size + 500  # it is the file, and no more

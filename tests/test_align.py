import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import ENVIRONMENT, EXAMPLE, ROOT, chopped, column, conllu_of, lrtag, refused
from hypothesis import given
from hypothesis import strategies as st

from lrtag.alignment import kernels
from lrtag.alignment.kernels import BACK, TAPS
from lrtag.alignment.slips import best_path
from lrtag.alignment.symmetrize import symmetrize
from lrtag.data.corpus import Corpus
from lrtag.data.links import Bitext, Links
from lrtag.errors import DataError
from lrtag.formats import a3, conllu, documents, parallel, pharaoh

LINK_SETS = st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=9)


def links_of(*pairs):
    rows = [(n, i, j) for n, pair in enumerate(pairs) for i, j in pair]
    return Links.of(len(pairs), *np.array(rows, np.int32).reshape(-1, 3).T)


def sets_of(links):
    parts = (links.between(n, n + 1) for n in range(links.pair_count))
    return [set(zip(p.sources.tolist(), p.targets.tolist(), strict=True)) for p in parts]


def invented(pairs, seed=0):
    """A language with its own words, some swapped neighbours, and a particle that has no link."""
    rng = random.Random(seed)
    words = ["".join(random.Random(n).choices("abdefghlmnoprstu", k=7)) for n in range(600)]
    source, target, gold = [], [], []
    for _ in range(pairs):
        meanings = rng.sample(range(300), rng.randint(4, 12))
        order = list(range(len(meanings)))
        for i in range(len(order) - 1):
            if meanings[i] % 5 == 0:
                order[i], order[i + 1] = order[i + 1], order[i]
        source.append(" ".join(words[m] for m in meanings) + "\n")
        target.append(" ".join(words[300 + meanings[i]] for i in order) + " ka\n")
        gold.append(" ".join(f"{i}-{j}" for j, i in enumerate(order)) + "\n")
    return source, target, gold


@pytest.fixture
def corpus(write):
    for name, lines in zip(("src", "tgt", "gold"), invented(600), strict=True):
        write(name, "".join(lines))


def aer(links, gold="gold"):
    return json.loads(lrtag("eval", "--links", gold, "-", "--json", stdin=links).out)["aer"]


@pytest.mark.parametrize(("words", "states"), [(1, 1), (4, 3), (3, 15), (3, 16), (2, 40)])
def test_hmm_posteriors_match_enumeration(words, states):
    rng = np.random.default_rng(states)
    shapes = (words, states), words, (states + 1, TAPS + 1), (words, TAPS + 1)
    scores, unlinked, left, read = (rng.random(shape, np.float32) for shape in shapes)

    def jump(word, start, end):
        tap = end - start + BACK
        near = left[start, tap] * read[word, tap] if 0 <= tap < TAPS else 0
        return float(near + left[start, TAPS] * read[word, TAPS])

    expected, total = np.zeros((words, states + 1)), 0
    for path in itertools.product(range(states + 1), repeat=words):
        weight, state = 1.0, 0
        for word, end in enumerate(path):
            norm = sum(jump(word, state, other) for other in range(1, states + 1))
            weight *= (
                jump(word, state, end) / norm * scores[word, end - 1] if end else unlinked[word]
            )
            state = end or state
        expected[range(words), path] += weight
        total += weight
    found, likelihood = kernels.hmm_posteriors(scores, unlinked, left, read, kernels.workspace())
    assert found == pytest.approx(expected[:, 1:] / total, abs=1e-4)
    assert likelihood == pytest.approx(np.log(total), abs=1e-3)


def as_atools_describes(a, b, method):
    result = a & b

    def free(i, j):
        return all(i != x for x, _ in result) + all(j != y for _, y in result)

    size = -1
    while size < (size := len(result)):
        for i, j in sorted((a | b) - result):
            if free(i, j) and any(max(abs(i - x), abs(j - y)) == 1 for x, y in result):
                result.add((i, j))
    if needed := {"grow-diag": 0, "grow-diag-final": 1, "grow-diag-final-and": 2}[method]:
        for link in [*sorted(a), *sorted(b)]:
            if free(*link) >= needed:
                result.add(link)
    return result


@given(st.lists(st.tuples(LINK_SETS, LINK_SETS, LINK_SETS), min_size=1, max_size=4))
def test_symmetrisation_follows_its_definition(triples):
    pairs = [(a | set(sorted(common)[:2]), b | set(sorted(common)[:2])) for a, b, common in triples]
    forward, reverse = (links_of(*side) for side in zip(*pairs, strict=True))
    for method in ("grow-diag", "grow-diag-final", "grow-diag-final-and"):
        expected = [as_atools_describes(a, b, method) for a, b in pairs]
        assert sets_of(symmetrize(forward, reverse, method)) == expected
    assert sets_of(symmetrize(forward, reverse, "union")) == [a | b for a, b in pairs]
    assert sets_of(symmetrize(forward, reverse, "intersect")) == [a & b for a, b in pairs]


SIDES = st.lists(st.sampled_from(["a", "NULL", "({", "})", "2", "#", "b\u00a0c"]), max_size=6)


@given(st.lists(st.tuples(SIDES, SIDES, LINK_SETS), min_size=1, max_size=4), st.integers(1, 200))
def test_links_come_back_from_both_formats(pairs, size):
    sources, targets, _ = zip(*pairs, strict=True)
    wanted = [{(i, j) for i, j in links if i < len(s) and j < len(t)} for s, t, links in pairs]
    bitext = Bitext(Corpus.of_sentences(sources), Corpus.of_sentences(targets))
    found = a3.read(chopped("".join(a3.render(bitext, links_of(*wanted))), size).chunks(), "f")
    assert sets_of(found.links) == wanted
    assert [found.text.source.sentence(n) for n in range(len(pairs))] == list(sources)
    assert [found.text.target.sentence(n) for n in range(len(pairs))] == list(targets)
    lines = "".join(pharaoh.render(found.links, scores=size % 2))
    assert sets_of(pharaoh.read(chopped(lines, size).chunks(), "f")) == wanted


@given(st.data())
def test_a_damaged_a3_file_is_read_or_refused(data):
    good = "# Sentence pair (1) source length 2 target length 2 alignment score : 1\nx y \n"
    good = (good + "NULL ({ }) a ({ 2 }) b ({ 1 }) \n") * 2
    good = good.replace("(1)", "(2)", 1)
    place = data.draw(st.integers(0, len(good)))
    patch = data.draw(st.sampled_from(["", " ", "\n", "({", "})", "9", "\t", " }) "]))
    damaged = good[:place] + patch + good[place + data.draw(st.integers(0, 9)) :]
    try:
        found = a3.read(chopped(damaged).chunks(), "f")
    except DataError as error:
        assert re.match(r"f, line [1-7]: ", str(error))  # noqa: PT017
    else:
        assert (found.links.targets < found.text.target.lengths[found.links.pairs]).all()
        assert (found.links.sources < found.text.source.lengths[found.links.pairs]).all()


@given(st.lists(st.tuples(SIDES, SIDES), max_size=6), st.integers(1, 90), st.integers(0, 6))
def test_pairs_stay_paired_through_conllu_and_any_reads(pairs, size, place):
    pairs.insert(place, (["s"], ["t"]))
    source, target = ("".join(" ".join(p[k]) + "\n" for p in pairs) for k in (0, 1))
    converted = "".join(map(conllu.render, documents.stream(chopped(source), layout="text")))
    joined = "".join(f"{' '.join(s)} ||| {' '.join(t)}\n" for s, t in pairs)
    for files in ((chopped(converted, size), chopped(target, 5)), (chopped(joined, size), None)):
        bitext = Bitext.join(list(parallel.stream(*files)))
        assert [
            (bitext.source.sentence(n), bitext.target.sentence(n)) for n in range(len(bitext))
        ] == pairs


def test_alignment_is_learned_and_repeatable(corpus):
    done = lrtag("align", "src", "tgt", "--threads", 2, "--quiet")
    assert aer(done.out) < 0.02
    assert done.err == ""
    with open("src") as source, open("tgt") as target:
        joined = "".join(f"{s[:-1].upper()} ||| {t}" for s, t in zip(source, target, strict=True))
    assert lrtag("align", "--threads", 1, stdin=joined).out == done.out


def test_each_direction_links_a_word_once_and_the_methods_nest():
    files = EXAMPLE / "parallel.en.conllu", EXAMPLE / "parallel.af.txt"
    methods = ["intersect", "grow-diag", "grow-diag-final-and", "union", "forward", "reverse"]
    outputs = [lrtag("align", *files, "--symmetrize", method).out for method in methods]
    *nested, forward, reverse = (
        {(n, *x.split("-")) for n, line in enumerate(out.split("\n")) for x in line.split()}
        for out in outputs
    )
    assert forward & reverse == nested[0] < nested[1] <= nested[2] <= nested[3] == forward | reverse
    assert len({(n, j) for n, _, j in forward}) == len(forward)
    assert len({(n, i) for n, i, _ in reverse}) == len(reverse)


def test_a_saved_model_repeats_its_links_and_aligns_new_text(corpus, write):
    trained = lrtag("align", "src", "tgt", "--scores", "--save", "model").out
    assert re.fullmatch(r"(\d+-\d+:[01]\.\d\d[ \n])+", trained)
    assert lrtag("align", "src", "tgt", "--scores", "-m", "model").out == trained
    source, target, gold = invented(20, seed=1)
    source[0] = "unheard " + source[0].partition(" ")[2]
    files = write("s", "".join(source)), write("t", "".join(target))
    assert aer(lrtag("align", *files, "-m", "model").out, write("g", "".join(gold))) < 0.02
    assert "not a tagger" in refused("tag", "-m", "model", "src")
    assert "has 600 lines or sentences, but" in refused("align", "src", "t", "-m", "model")


def test_a3_output_converts_to_the_same_links(corpus):
    plain, records = (
        lrtag("align", "src", "tgt").out,
        lrtag("align", "src", "tgt", "--format", "a3").out,
    )
    assert lrtag("convert", stdin=records).out == plain
    back = lrtag("convert", "--to", "a3", "--source", "src", "--target", "tgt", stdin=plain).out
    assert re.sub(": .*", "", back) == re.sub(": .*", "", records)
    assert (
        lrtag("convert", "--swap", "--one-based", stdin="1-2 3-1:0.5\n\n").out
        == "0-2:0.50 1-0:1.00\n\n"
    )


def test_empty_and_long_pairs_keep_their_lines(write):
    write("src", "a b\n\n# a ||| b\n" + "a " * 2001 + "\nb\n")
    write("tgt", "x y\nx\n# x ||| y\nx\n\n")
    assert "src, line 4: the sentence has over 2,000 words" in refused("align", "src", "tgt")
    lines = lrtag("align", "src", "tgt", "--skip-long").out.split("\n")
    assert [bool(line) for line in lines] == [True, False, True, False, False, False]


def test_the_longest_pair_allowed_is_aligned(write):
    write("src", " ".join(map(str, range(2000))) + "\n")
    links = lrtag("align", "src", "src").out.split()
    assert (
        sum(link == f"{link.partition('-')[0]}-{link.partition('-')[0]}" for link in links) > 1900
    )


@pytest.mark.parametrize(
    ("target", "words"),
    [("x\n", "src has 2 lines or sentences, but tgt has 1"), ("x\ny\n\nz\n", "tgt has 4")],
)
def test_unequal_files_are_refused(write, target, words):
    write("src", "a\nb\n"), write("tgt", target)
    assert words in refused("align", "src", "tgt")


def test_a_line_needs_exactly_one_separator():
    assert "line 2: a pair is" in refused("align", stdin="a ||| b\na ||| b ||| c\n")
    assert "line 1: a pair is" in refused("align", stdin="a b\n")


@pytest.mark.parametrize("stop", [260, 600])
def test_a_slipped_stretch_is_named(corpus, write, stop):
    target = invented(600)[1]
    target.insert(stop - 1, target.pop(199))
    report = lrtag("align", "src", write("slipped", "".join(target))).err
    ((first, last),) = re.findall(r"lines (\d+) to (\d+) do not look like translations", report)
    assert (int(first), int(last)) == (pytest.approx(200, abs=3), pytest.approx(stop, abs=3))
    assert lrtag("align", "src", "slipped").out.split("\n")[205:255] == [""] * 50


@pytest.mark.parametrize("seed", range(5))
def test_the_best_path_is_that_of_a_full_search(seed):
    gains, ends = np.random.default_rng(seed).normal(size=(6, 3)), np.array([0, -np.inf, 0])

    def total(path):
        changes = np.count_nonzero(np.diff(path))
        return gains[range(6), path].sum() + ends[path[0]] + ends[path[-1]] - 0.7 * changes

    best = max(map(total, itertools.product(range(3), repeat=6)))
    assert total(best_path(gains, ends, ends, 0.7)) == pytest.approx(best)


def _project_example(lines, **options):
    source = EXAMPLE / "parallel.en.conllu"
    return lrtag("project", source, "--method", "weighted", stdin="".join(lines), **options)


def test_project_pairs_slipped_lines_anew_or_refuses_them():
    lines = (EXAMPLE / "parallel.af.txt").read_text("utf-8").splitlines(keepends=True)
    clean = _project_example(lines).out.split("\n\n")
    done = _project_example(lines[:30] + lines[31:] + lines[30:31])
    assert re.search(r"from line (29|3[0-3])\.", done.err)
    tags = (
        np.array(column("\n\n".join(x), 3)) for x in (clean[31:150], done.out.split("\n\n")[30:149])
    )
    assert np.equal(*tags).mean() > 0.95
    for order in (lines[::-1], lines[-2:] + lines[:-2]):
        assert "do not translate" in _project_example(order, status=1).err


def test_a_slip_in_a_long_text_is_found(write):
    source, target = invented(2500)[:2]
    target.insert(1260, target.pop(1199))
    report = lrtag("align", write("src", "".join(source)), write("tgt", "".join(target))).err
    assert re.findall(r"lines (119[7-9]|120[0-3]) to 12(5[89]|6[0-4]) do not", report)


def test_build_refuses_a_pair_too_long_to_align(write):
    write("src", conllu_of("a/X", " ".join(["a/X"] * 2001))), write("tgt", "b\nb\n")
    report = refused("build", "--source", "src", "--target", "tgt", "-o", "model")
    assert re.search("src, line 2: .* --skip-long", report)


def test_empty_lines_at_the_end_of_one_side_are_no_pairs(write):
    (
        write("src", conllu_of("a/DET", "b/NOUN")),
        write("tgt", "x\ny\n\n\n"),
        write("links", "0-0\n0-0\n\n"),
    )
    assert lrtag("align", "src", "tgt").out.count("\n") == 2
    assert column(lrtag("project", "--align", "links", "src", "tgt").out, 3) == ["DET", "NOUN"]
    lrtag("encode-cooc", "a=src", "b=tgt", "-o", "code.npy")


@pytest.mark.parametrize(
    "gold", ["0-0 1?1 2-2\n", "1-1 2p2 3-3\n\n", "1 1 1 S\n1 2 2 P\n0001 3 3\n1 0 4 S\n"]
)
def test_aer_counts_sure_and_possible_links_on_the_pairs_covered(write, gold):
    out = lrtag(
        "eval", "--links", write("gold", gold), "--json", stdin="0-0 1-1 1-2\n0-0\n5-5\n"
    ).out
    scores = json.loads(out)
    assert [scores[k] for k in ("aer", "precision", "recall")] == pytest.approx([0.4, 2 / 3, 0.5])


def test_predictions_must_cover_the_gold(write):
    assert "it has 1 pairs" in refused(
        "eval", "--links", write("gold", "0-0\n0-0\n"), stdin="0-0\n"
    )
    assert "line 2: '0:1' is not a link" in refused("eval", "--links", "gold", stdin="\n0:1\n")


def test_compiling_is_announced_once_and_survives_an_unwritable_installation(corpus, tmp_path):
    shutil.copytree(
        ROOT / "lrtag", tmp_path / "lrtag", ignore=shutil.ignore_patterns("__pycache__")
    )
    command = [sys.executable, "-B", "-m", "lrtag", "project", "--align", "a", "--align", "a"]
    (tmp_path / "a").write_text("0-0\n" * 150)
    command += [EXAMPLE / "parallel.en.conllu", EXAMPLE / "parallel.af.txt"]

    def jobs(count, **variables):
        environment = {k: v for k, v in ENVIRONMENT.items() if k != "NUMBA_CACHE_DIR"} | variables
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        running = [subprocess.Popen(command, env=environment, **options) for _ in range(count)]
        reports = [process.communicate()[1] for process in running]
        assert [process.returncode for process in running] == [0] * count, reports
        return "".join(reports)

    assert "once per installation" in jobs(3, NUMBA_CACHE_DIR="cache")
    assert "Compiling" not in jobs(1, NUMBA_CACHE_DIR="cache")
    # A file in the way stops root too, as permissions would not.
    (tmp_path / "lrtag" / "alignment" / "__pycache__").touch()
    assert "set NUMBA_CACHE_DIR" in jobs(1, HOME=os.devnull, XDG_CACHE_HOME=os.devnull)


def test_real_alignments(shared):
    folder = shared / "data" / "align" / "en-es"
    links = lrtag("align", folder / "src.txt.xz", folder / "tgt.txt.xz").out
    assert aer(links, folder / "gold.txt.xz") < 0.18

import lzma
import re
import subprocess
import sys
import unicodedata

import pytest
from helpers import ENVIRONMENT, EXAMPLE, column, conllu_of, lrtag, refused, row, shell

SOURCE = conllu_of("Red/ADJ boats/NOUN float/VERB", "We/PRON row/VERB", "boats/NOUN sink/VERB")
TARGET = "Barques rouges flottent\nNous ramons\nBarques coulent\n"
TAGS = ["NOUN", "ADJ", "VERB", "PRON", "VERB", "NOUN", "VERB"]


def record(number, second, third):
    """`third` is written as "word:1,2 word:"."""
    entries = [item.rpartition(":") for item in third.split()]
    linked = "".join(
        f"{w} ({{ {''.join(p + ' ' for p in ps.split(',') if p)}}}) " for w, _, ps in entries
    )
    lengths = f"source length {len(entries)} target length {len(second.split())}"
    return (
        f"# Sentence pair ({number}) {lengths} alignment score : 0.1\n"
        f"{second} \nNULL ({{ }}) {linked}\n"
    )


RECORDS = [
    record(1, "Barques rouges flottent", "Red:2 boats:1 float:3"),
    record(2, "Nous ramons", "We:1 row:2"),
    record(3, "Barques coulent", "boats:1 sink:2"),
]
REVERSED = [
    record(1, "Red boats float", "Barques:2 rouges:1 flottent:3"),
    record(2, "We row", "Nous:1 ramons:2"),
    record(3, "boats sink", "Barques:1 coulent:2"),
]
PHARAOH = "0-1 1-0 2-2\n0-0 1-1\n0-0 1-1\n"


@pytest.fixture
def project(write):
    def project(*links, source=SOURCE, target=TARGET, options=(), run=lrtag):
        write("src", source), write("tgt", target)
        aligns = [
            x for n, content in enumerate(links) for x in ("--align", write(f"l{n}", content).name)
        ]
        return run("project", *aligns, "src", "tgt", *options)

    return project


@pytest.mark.parametrize(
    "files",
    [
        [PHARAOH],
        ["".join(RECORDS)],
        ["".join(REVERSED)],
        ["".join(RECORDS[::-1])],
        ["\n".join(RECORDS)],
        [RECORDS[0] + RECORDS[2], RECORDS[1]],
        ["".join(RECORDS), "".join(REVERSED)],
        ["".join(RECORDS).replace("Barques", "barques").replace("ramons", "UNK")],
        ["".join("# 1.000000\n" + r.partition("\n")[2] for r in RECORDS)],
        ["".join(RECORDS).replace("(3)", "(19)")],
    ],
    ids=["pharaoh", "a3", "reversed", "unordered", "spaced", "parts", "both", "unk", "thot", "gap"],
)
def test_every_form_of_the_same_links_gives_the_same_tags(project, files):
    done = project(*files)
    assert (column(done.out, 3), column(done.out, 1)) == (TAGS, TARGET.split())
    assert "100.0% linked" in done.err.splitlines()[-1]


def test_files_saved_on_windows_or_decomposed_give_the_same_output(project):
    def saved(content, form="NFD"):
        content = unicodedata.normalize(form, content.replace("ramons", "ramé"))
        return "\ufeff" + content.replace("\n", "\r\n").rstrip()

    done = project(saved("".join(RECORDS), "NFC"), source=saved(SOURCE), target=saved(TARGET))
    assert done.out == project(PHARAOH).out.replace("ramons", "ramé")


def test_pairs_that_giza_dropped_before_numbering_do_not_shift(project):
    links = RECORDS[0] + RECORDS[2].replace("(3)", "(2)")
    done = project(links, target=TARGET.replace("Nous ramons", ""))
    assert column(done.out, 3) == TAGS[:3] + TAGS[5:]
    assert "give no sentence: 1" in done.err
    assert "# line = 3\n" in done.out


def test_an_a3_file_that_lacks_most_pairs_is_refused(project):
    assert "lacks 2 of the 3 pairs" in project(RECORDS[0], run=refused)


def test_a_lost_pair_is_reported_and_filled_where_possible(project):
    done = project(RECORDS[0] + RECORDS[1])
    assert column(done.out, 3)[5:] == ["NOUN", "_"]
    assert "lacks 1 of the 3 pairs, pair 3 first" in done.err
    assert "71.4% linked, 14.3% filled by their most frequent tag, 14.3% left unknown" in done.err


@pytest.mark.parametrize(("source", "target", "kept"), [(103, 102, 100), (2, 19, 2)])
def test_sentences_that_giza_cut_come_out_whole(project, source, target, kept):
    words = [f"t{n}" for n in range(target)]
    links = record(1, " ".join(words[:kept]), " ".join(f"s:{n + 1}" for n in range(kept)))
    done = project(links, source=conllu_of(" ".join(["s/X"] * source)), target=" ".join(words))
    assert column(done.out, 3) == ["X"] * kept + ["_"] * (target - kept)
    assert "shortened 1" in done.err


def test_words_that_look_like_syntax_or_were_escaped(project):
    links = record(1, "# NULL &amp; &#124;", "({:1 }):2 NULL:3 &apos;s:4")
    done = project(links, source=conllu_of("({/X })/SYM NULL/NOUN 's/PART"), target="# NULL & |\n")
    assert column(done.out, 3) == ["X", "SYM", "NOUN", "PART"]


def test_links_count_words_only_and_only_ascii_spaces_split(project):
    source = row("1-2", "al") + row(1, "a", "ADP") + row("1.1", "gap", "X") + row(2, "4 000", "NUM")
    done = project("0-0 1-1\n", source=source, target="to\u2028ward 4\u00a0000\n")
    assert column(done.out, 3) == ["ADP", "NUM"]


@pytest.mark.parametrize(("count", "tag"), [(1, "A"), (2, "A"), (3, "B"), (4, "B"), (5, "C")])
def test_the_middle_source_word_gives_the_label(project, count, tag):
    links = " ".join(f"{i}-0" for i in reversed(range(count))) + "\n"
    assert column(project(links, source=conllu_of("a/A b/B c/C d/D e/E"), target="x\n").out, 3) == [
        tag
    ]


def test_ties_go_to_the_first_label_in_the_alphabet(project):
    done = project("0-0 1-1\n", source=conllu_of("a/VERB b/NOUN"), target="x x x\n")
    assert column(done.out, 3) == ["VERB", "NOUN", "NOUN"]


def test_a_conllu_target_keeps_the_rest_and_unknown_supersenses_are_marked(project):
    source = row(1, "a", "NOUN", "n", misc="Supersense=noun.food") + row(2, "b", "DET", "d")
    target = "# note\n" + row("1-2", "xy") + row(1, "x", "X", "old", misc="Gloss=g") + row(2, "y")
    target += row(3, "z", misc="Supersense=noun.act") + "\n"
    expected = (
        "# note\n"
        + row("1-2", "xy")
        + row(1, "x", "NOUN", "old", misc="Gloss=g|Supersense=noun.food")
    )
    expected += row(2, "y", "DET") + row(3, "z", misc="Unknown=Supersense") + "\n"
    assert project("0-0 1-1\n", source=source, target=target).out == expected
    only = project("0-0 1-1\n", source=source, target=target, options=["--field", "xpos"]).out
    assert (column(only, 4), column(only, 3)) == (["n", "d", "_"], ["X", "_", "_"])


def test_weighted_projection_distrusts_odd_and_weak_links(project):
    source = conllu_of(*["a/NOUN b/ADV"] * 9, "a/VERB b/ADV")
    links = "0-0:0.95\n" * 9 + "0-0:0.9 1-1:0.3\n"
    out = project(links, source=source, target="x y\n" * 10, options=["--method", "weighted"]).out
    assert column(out, 3) == ["NOUN", "_"] * 10
    confidences = [float(cell.removeprefix("Confidence=")) for cell in column(out, 9)[::2]]
    assert confidences[0] == pytest.approx(0.9, abs=0.01)
    assert confidences[-1] < confidences[0]


@pytest.mark.parametrize(
    ("links", "words"),
    [
        (PHARAOH + "0-0\n", "l0, line 4: it has 4 lines of links, but the text has 3"),
        ("1-2 2-1 3-3\n1-1\n\n", "l0, line 1: link 3-3 is out of range"),
        ("1-2 2-1 3-3\n1-1\n\n", "count from 1"),
        ("0-0\n0-7\n\n", "l0, line 2: link 0-7"),
        (
            "".join(RECORDS).replace("ramons", "nageons"),
            "l0, line 5: 'nageons' stands where target",
        ),
        ("".join(RECORDS) + RECORDS[0], "l0, line 10: pair 1 comes a second time"),
        ("".join(RECORDS) + RECORDS[0].replace("(1)", "(4)"), "past the text's 3 pairs"),
        (RECORDS[0] + record(2, "Nous", "We:1 row:"), "l0, line 4: the record has 2 and 1 words"),
        ("".join(RECORDS)[:-9], "l0, line 9"),
        ("".join(RECORDS).replace("({ 3 })", "({ 4 })"), "l0, line 3: position 4"),
        ("1 2 3 100 0.5\n", "not a link"),
    ],
)
def test_links_that_do_not_belong_are_refused(project, links, words):
    assert words in project(links, run=refused)


def test_swapped_and_unequal_files_are_refused(project):
    longer = conllu_of("a/X b/X c/X")
    assert "seem to be swapped" in project("0-2\n", source=longer, target="x\n", run=refused)
    assert "CoNLL-U comes first" in project(PHARAOH, source=TARGET, target=SOURCE, run=refused)
    assert "src has 3 lines or sentences, but tgt has 2" in project(
        PHARAOH, target="a\nb\n", run=refused
    )
    assert "tgt, line 1: this is not UTF-8" in project(PHARAOH, target=b"\xe9\n", run=refused)


@pytest.mark.parametrize(("numbers", "words"), [("1 3 2", "lower than"), ("1 - 3", "only some")])
def test_broken_line_numbers_are_refused(project, numbers, words):
    blocks = zip(numbers.split(), SOURCE.split("\n\n"), strict=False)
    source = "".join(f"# line = {number}\n{block}\n\n" for number, block in blocks)
    assert words in project(PHARAOH, source=source, run=refused)


def test_sentences_with_one_line_number_are_one_unit(project):
    source = "".join(f"# line = 2\n{conllu_of(words)}" for words in ("a/DET", "b/NOUN"))
    assert column(project("\n0-1 1-0\n", source=source, target="z\nx y\n").out, 3) == [
        "_",
        "NOUN",
        "DET",
    ]


@pytest.mark.parametrize("method", ["simple", "weighted"])
def test_a_translation_alone_gives_a_tagger(tmp_path, method):
    pipeline = f"""
        cat parallel.af.txt | lrtag project --method {method} parallel.en.conllu - |
          lrtag train-tagger - -o {tmp_path}/m
        lrtag tag -m {tmp_path}/m test.conllu | lrtag eval test.conllu - | sed -n 2p | cut -f 2
    """
    assert float(shell(pipeline, cwd=EXAMPLE).stdout) > 60


def test_real_a3_files_fit_their_own_sentences(shared, project):
    for path in (shared / "data" / "align" / "giza-samples").iterdir():
        content = lzma.decompress(path.read_bytes()).decode()
        lines = content.split("\n")
        thirds = [
            [part.split(" ({")[0] for part in x.rstrip().split(" }) ")[1:]] for x in lines[2::3]
        ]
        source = "".join("".join(row(i, w, "X") for i, w in enumerate(x, 1)) + "\n" for x in thirds)
        done = project(content, source=source, target="\n".join(lines[1::3]) + "\n")
        assert column(done.out, 3).count("X") > len(column(done.out, 3)) / 2


def test_the_collected_cases_pass(shared):
    done = subprocess.run(
        [sys.executable, shared / "cases" / "run"], env=ENVIRONMENT, capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()


def test_large_files_give_the_same_result_in_worker_processes(write):
    english, text = (EXAMPLE / name for name in ("parallel.en.conllu", "parallel.af.txt"))
    bare = re.sub(r"(?m)^#.*\n", "", english.read_text())
    links, copies = lrtag("align", english, text).out, 1_200_000 // len(text.read_text())
    (
        write("en", bare * copies),
        write("af", text.read_text() * copies),
        write("links", links * copies),
    )
    once = lrtag("project", "--align", write("few", links), english, text).out
    out = lrtag("project", "--align", "links", "en", "af", "--threads", 2).out
    assert column(out, 3) == column(once, 3) * copies
    cues = lrtag("extract-cues", stdin=once).out
    assert lrtag("extract-cues", "--threads", 2, stdin=once * 100).out == cues * 100
    write("en", bare * 100 + "2\tstray\n")
    line = 100 * bare.count("\n") + 1
    assert f"en, line {line}:" in refused("project", "en", "af", "--threads", 2)

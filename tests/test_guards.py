"""What keeps a file from being lost, misread or written under the wrong name."""

import csv
import gzip
import json
import os
import subprocess
import sys

import pytest
from helpers import chopped, column, conllu_of, lrtag, refused, row

from lrtag.formats import vec
from lrtag.formats.streams import Source

GOLD = conllu_of("Ons/PRON ry/VERB môre/ADV", "Ons/PRON eet/VERB")
TRAIN = "train-tagger", "--arch", "tnt", "gold.conllu"


@pytest.fixture
def gold(write):
    return write("gold.conllu", GOLD)


@pytest.mark.parametrize(
    "line",
    [
        "build --gold gold.conllu -o {}",
        "eval gold.conllu gold.conllu --html {}",
        "align gold.conllu gold.conllu --save {}",
        "convert gold.conllu --petrov -o {}",
        "select gold.conllu --words 1 -o {}",
    ],
)
def test_no_output_replaces_an_input(gold, line):
    os.symlink(gold, "soft"), os.link(gold, "hard")
    for name in ("soft", "hard", f"../{gold.parent.name}/gold.conllu"):
        assert "would destroy the input" in refused(*line.format(name).split(), status=2)
    assert gold.read_text("utf-8") == GOLD


def test_a_filter_may_replace_its_input_only_if_nothing_is_lost(gold, write):
    lrtag(*TRAIN, "-o", "m")
    path = write("own.conllu", conllu_of("Ons ry/NOUN"))
    assert "would lose its UPOS 'NOUN'" in refused("tag", "-m", "m", path, "-o", path)
    lrtag("tag", "-m", "m", path, "-o", path, "--fill")
    assert column(path.read_text("utf-8"), 3) == ["PRON", "NOUN"]


def test_the_suffix_chooses_the_format_or_is_refused(gold):
    lrtag(*TRAIN, "-o", "m")
    lrtag("tag", "-m", "m", gold, "-o", "a.CSV.gz")
    with gzip.open("a.CSV.gz", "rt", encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["upos"] == "PRON"
    lrtag("convert", gold, "-o", "a.conllu.zst")
    with open("a.conllu.zst", "rb") as file:
        assert file.read(4) == b"\x28\xb5\x2f\xfd"
    for name in ("scores.json", "scores.csv"):
        lrtag("eval", gold, "a.conllu.zst", "-o", name)
    assert json.loads(Source("scores.json").read())["accuracy"] == 1
    assert b"accuracy (upos),100.00,5," in Source("scores.csv").read()
    for wrong in (
        (*TRAIN, "-o", "m.csv"),
        ("convert", gold, "-o", "a.docx"),
        ("convert", gold, "--to", "csv", "-o", "a.conllu"),
        ("eval", gold, gold, "--json", "-o", "a.csv"),
    ):
        assert "cannot be written as" in refused(*wrong, status=2)


def test_an_encoding_belongs_to_one_file(gold, write):
    write("old", GOLD.encode("cp1252")), write("wide", GOLD.encode("utf-16"))
    assert "would garble" in refused("eval", "old", gold, "--encoding", "cp1252", status=2)
    assert "100.00" in lrtag("eval", "old", "wide", "--encoding", "./old=cp1252").out
    assert "not one of the inputs" in refused("convert", gold, "--encoding=old=cp1252", status=2)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('<?xml version="1.0"?>\n<a>Ons ry.</a>', "XML"),
        ("<orders>\n<order>Ons ry.</order>\n</orders>", "XML"),
        ("<!DOCTYPE html><p>Ons ry.", "HTML"),
        ("{\\rtf1 Ons ry.}", "RTF"),
        ('{"text": "Ons ry."}\n', "JSON"),
        ("\\zz Ons\n\\yy ry\n", "backslash-coded"),
        (b"%PDF-1.4\n\xff", "PDF"),
        (bytes(range(1, 27)) * 9, "binary"),
    ],
)
def test_what_is_no_text_is_refused_by_name(content, kind):
    assert kind in refused("convert", stdin=content)


def test_our_own_output_is_read_back_however_long_its_lines():
    tagged = lrtag("convert", stdin=" ".join(["w" * 999] * 1000)).out
    sheet = lrtag("convert", "--to", "csv", stdin=tagged).out
    assert lrtag("convert", stdin=sheet).out == tagged
    assert "over 1 MB" in refused("convert", stdin=row(1, "w" * 1_000_001))


def test_control_characters_never_reach_the_terminal(write):
    write("gold.conllu", conllu_of("a/X\x1b[2J b/X\x9b"))
    for command in (("eval", "gold.conllu", "gold.conllu"), ("info", "gold.conllu", "--json")):
        assert not {"\x1b", "\x9b"} & set(lrtag(*command).out)
    assert "line 1: the upos 'X\\x1b[2J' holds a control" in refused(*TRAIN, "-o", "m")


def test_check_finds_unsorted_features():
    assert "Write Case=Nom|Number=Sing" in refused(
        "check", stdin=row(1, "a", feats="Number=Sing|Case=Nom")
    )


def test_a_word_in_a_vec_file_may_hold_spaces():
    for header in ("3 2\n", ""):
        vectors = vec.read_vectors(chopped(f"{header}. . . 1 2\na 0.5 1 \n10 000 3 4\n"))
        assert (vectors.words, vectors.matrix[2].tolist()) == ([". . .", "a", "10 000"], [3, 4])


def test_rounds_from_different_texts_share_no_sent_id():
    rounds = (lrtag("select", "--words", 1, stdin=text).out for text in ("a b", "c d"))
    assert len({text.partition("\n")[0] for text in rounds}) == 2


def python(script, **options):
    done = subprocess.run([sys.executable, *script], capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.mark.skipif(sys.platform != "linux", reason="workers are processes on Linux only")
def test_a_killed_worker_is_reported_and_leaves_no_file(write):
    write("in.conllu", GOLD * 20_000)
    script = (
        "import os; from lrtag.workbench import splitting; from lrtag.cli.main import main;"
        "os.register_at_fork(after_in_child=lambda: os.kill(os.getpid(), 9)); main()"
    )
    done = python(["-c", script, "split", "in.conllu", "-o", "part", "--threads", "2"])
    assert (done.returncode, os.listdir()) == (1, ["in.conllu"])
    assert "a worker was killed" in done.stderr


def test_nothing_needs_fork_or_a_utf8_locale(write):
    write("in.conllu", GOLD * 20_000)
    script = (
        "import multiprocessing, os; multiprocessing.set_start_method('spawn');"
        "vars(os).pop('fork', None); from lrtag.cli.main import main; main()"
    )
    plain = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    python(
        ["-c", script, "split", "in.conllu", "-o", "part", "--threads", "2"], env=plain, check=True
    )
    assert (
        sum(Source(f"part.{x}.conllu").read().decode().count("môre") for x in ("train", "test"))
        == 20_000
    )


def test_a_damaged_cache_of_kernels_is_rebuilt(write, tmp_path):
    write("k.py", "from lrtag.runtime.compiled import kernel\n@kernel\ndef f(x): return x + 1\n")
    script = (
        "import importlib, pathlib, k; print(k.f(1))\n"
        "for kind in ('*.nbc', '*.nbi'):\n"
        "    [file] = pathlib.Path('cache').rglob(kind); file.write_bytes(b'damaged')\n"
        "    print(importlib.reload(k).f(1))\n"
        "file.unlink(); file.mkdir(); print(importlib.reload(k).f(1))"
    )
    done = python(["-c", script], env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")})
    assert done.stdout == "2\n" * 4

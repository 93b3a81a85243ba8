import bz2
import gzip
import lzma
import os
import pty
import resource
import signal
import subprocess
import sys

import pytest
from helpers import BIN, EXAMPLE, chopped, column, conllu_of, lrtag, refused, shell

from lrtag.runtime.threads import granted


@pytest.mark.parametrize(("suffix", "codec"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_compression_works_both_ways_and_damage_is_named(write, suffix, codec):
    packed = codec.compress(b"a b\n" * 1000)
    lrtag("convert", "--to", "text", "-o", f"out.{suffix}", stdin=packed)
    with codec.open(f"out.{suffix}") as result:
        assert result.read() == b"a b\n" * 1000
    for broken in (packed[:-12], packed[:14] + b"\xff" * 9 + packed[23:]):
        assert "cut short or damaged" in refused("convert", write(f"bad.{suffix}", broken))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"ok\nf\xe4llt\n", "line 2: this is not UTF-8 text. Save it as UTF-8, or name its"),
        ("ab\n".encode("utf-16-le"), "line 1: this is not UTF-8"),
        (b"ok\n" + b"x" * 1_000_001, "line 2: the line is over 1 MB"),
        (b"\n \n", "no words"),
        (b"", "no words"),
    ],
    ids=range(5),
)
def test_bad_input_leaves_the_earlier_output(write, content, words):
    earlier = write("out", "earlier")
    assert words in refused("convert", write("in", content), "-o", earlier)
    assert earlier.read_text() == "earlier"
    assert sorted(os.listdir()) == ["in", "out"]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_other_encodings_are_read_when_named(encoding):
    out = lrtag("convert", "--encoding", encoding, stdin="fällt\n".encode(encoding)).out
    assert column(out, 1) == ["fällt"]


def test_paths_that_cannot_be_used(write):
    write("in", "a\n")
    assert "No such file" in refused("convert", "absent")
    assert "Is a directory" in refused("check", ".")
    assert "absent/out: cannot write" in refused("convert", "in", "-o", "absent/out")
    assert "not a text encoding" in refused("convert", "in", "--encoding", "hex", status=2)
    assert "Only one input" in refused("eval", "-", "-", status=2)


def test_a_full_disk_leaves_the_earlier_output(write):
    earlier = write("out", "earlier")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))

    assert "cannot write" in refused("convert", EXAMPLE / "raw.txt", "-o", "out", preexec_fn=limit)
    assert earlier.read_text() == "earlier"
    assert os.listdir() == ["out"]
    assert "No space left" in shell("! echo a | lrtag convert > /dev/full").stderr


def test_output_goes_through_links_and_pipes_and_keeps_its_mode(write):
    target = write("target", "earlier")
    target.chmod(0o640)
    os.symlink("target", "link")
    lrtag("convert", "--to", "text", "-o", "link", stdin="a\n")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("a\n", 0o640)
    assert shell("lrtag convert <(echo b) --to text -o /dev/stdout | cat").stdout == "b\n"


def test_a_closed_pipe_ends_quietly_and_leaves_no_worker(write, model):
    write("big", "a b c\n" * 600_000)
    # A worker that lived on would keep the captured streams open.
    line = f"set +o pipefail; lrtag tag -m {model} --threads 2 big | sed -n '900000{{p;q}}' | wc -l"
    done = shell(line, timeout=120)
    assert (done.stdout, done.stderr) == ("1\n", "")


def test_a_fault_far_into_the_input_is_named_by_a_worker(write, model):
    write("big", conllu_of("a b c") * 50_000 + "1\tbroken\n")
    assert "big, line 200001" in refused("tag", "-m", model, "--threads", 2, "big", "-o", "out")
    assert os.listdir() == ["big"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_training_leaves_the_earlier_model(write, number):
    earlier = write("model", "earlier")
    command = [BIN / "lrtag", "build", "--gold", EXAMPLE / "train.conllu", "-o", earlier]

    def hear():
        signal.signal(number, signal.SIG_DFL)

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear) as process:
        next(line for line in process.stderr if "Training" in line)
        process.send_signal(number)
        rest = process.stderr.read()
    assert process.returncode == 128 + number
    assert "interrupted" in rest
    assert "Traceback" not in rest
    assert (os.listdir(), earlier.read_text()) == (["model"], "earlier")


def test_waiting_on_a_terminal_is_announced_and_one_ctrl_d_ends_it():
    ours, theirs = pty.openpty()
    os.write(ours, b"a b\n\x04")
    done = subprocess.run([BIN / "lrtag", "convert"], stdin=theirs, capture_output=True, timeout=60)
    assert b"Ctrl-D" in done.stderr
    assert column(done.stdout.decode(), 1) == ["a", "b"]


@pytest.mark.parametrize("command", ["--help", "eval", "convert", "check", "tag"])
def test_light_commands_load_neither_torch_nor_numba(command, model):
    gold = EXAMPLE / "test.conllu"
    rest = {"--help": [], "eval": [gold, gold], "tag": ["-m", model, gold]}.get(command, [gold])
    line = [sys.executable, "-X", "importtime", "-m", "lrtag", command, *rest]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    modules = {entry.rpartition("|")[2].strip() for entry in log.splitlines()}
    assert "typer" in modules
    assert not modules & {"torch", "numba"}


def test_threads_follow_the_tightest_limit(write, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.delenv("SLURM_CPUS_PER_TASK", raising=False)
    root = write("empty", "").parent
    for folder in ("proc/self", "sys/fs/cgroup/job/step", "sys/fs/cgroup/cpu"):
        (root / folder).mkdir(parents=True)
    write("proc/self/cgroup", "0::/job/step\n")
    write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n")
    write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n")
    write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n")
    assert granted(root) == 8
    write("sys/fs/cgroup/job/cpu.max", "450000 100000\n")
    assert granted(root) == 5
    write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n")
    assert granted(root) == 3
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "2")
    assert granted(root) == 2


@pytest.mark.parametrize("size", [1, 3, 99])
def test_cr_ends_lines_only_where_lf_does_not(size):
    assert [line for _, line in chopped("a b\r\rc\r", size).lines()] == ["a b", "", "c"]
    assert [line for _, line in chopped("a\rb\nc\r\n", size).lines()] == ["a\rb", "c"]

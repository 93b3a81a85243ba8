import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from lrtag.cli.main import run
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = ROOT / "examples" / "afrikaans"
STORED = ROOT / "tests" / "stored" / "format-1"
SHARED = ROOT.parent / "shared"
BIN = Path(sys.executable).parent
ENVIRONMENT = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


def _in_process(arguments, data):
    """The command line with files for its three streams, which spares starting Python."""
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(3)]
        files[0].write(data)
        files[0].seek(0)
        for name, file in zip(("stdin", "stdout", "stderr"), files, strict=True):
            mode = "r" if name == "stdin" else "w"
            stream = stack.enter_context(open(file.fileno(), mode, encoding="utf-8", closefd=False))
            stack.enter_context(patch.object(sys, name, stream))
        stack.enter_context(patch.multiple(log, handlers=[], propagate=True))
        status = run(arguments)
        sys.stdout.flush()
        sys.stderr.flush()
        for file in files:
            file.seek(0)
        return subprocess.CompletedProcess(arguments, status, files[1].read(), files[2].read())


def lrtag(*arguments, stdin=b"", status=0, **options):
    """Run a command line. The result's `out` and `err` are text.

    With any option of `subprocess.run`, such as `env=ENVIRONMENT`, it gets a process of its own.
    """
    data, arguments = stdin.encode() if isinstance(stdin, str) else stdin, [*map(str, arguments)]
    if options:
        done = subprocess.run(
            [BIN / "lrtag", *arguments], input=data, capture_output=True, **options
        )
    else:
        done = _in_process(arguments, data)
    done.out, done.err = done.stdout.decode(errors="replace"), done.stderr.decode()
    assert "Traceback" not in done.err, done.err
    assert done.returncode == status, done.err
    return done


def refused(*arguments, status=1, **options):
    """The one message of a command that must fail without output."""
    done = lrtag(*arguments, status=status, **options)
    assert done.out == ""
    assert done.err.count("lrtag: error:") == 1
    return done.err


def shell(line, **options):
    command = ["bash", "-eo", "pipefail", "-c", line]
    done = subprocess.run(command, capture_output=True, env=ENVIRONMENT, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


def row(number, form, upos="_", xpos="_", feats="_", misc="_"):
    return f"{number}\t{form}\t_\t{upos}\t{xpos}\t{feats}\t_\t_\t_\t{misc}\n"


def conllu_of(*sentences):
    """CoNLL-U from sentences such as "dogs/NOUN bark"."""
    return "".join(
        "".join(row(i, *word.split("/")) for i, word in enumerate(sentence.split(" "), 1)) + "\n"
        for sentence in sentences
    )


def word_rows(text):
    rows = (line.split("\t") for line in text.split("\n"))
    return [cells for cells in rows if cells[0].isdigit()]


def column(text, number):
    return [cells[number] for cells in word_rows(text)]


def accuracy(model, gold=EXAMPLE / "test.conllu", field="upos", options=()):
    tagged = lrtag("tag", "-m", model, gold, *options).out
    scores = lrtag("eval", gold, "-", "--json", "--field", field, stdin=tagged).out
    return json.loads(scores)["accuracy"]


def chopped(content, size=1 << 19, encoding="utf-8"):
    """A source that hands over these bytes `size` at a time, to put read boundaries anywhere."""
    data = content.encode() if isinstance(content, str) else content
    source = Source("input", encoding)
    source._blocks = lambda: (data[i : i + size] for i in range(0, len(data), size))
    return source

"""The entry point. Commands import what they need when they run, so that `--help` is instant."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Annotated, NoReturn

import typer

from lrtag.cli import (
    align,
    annotate,
    build,
    check,
    convert,
    curve,
    encode_cooc,
    evaluate,
    extract_cues,
    info,
    messages,
    mimick,
    plot,
    project,
    segment,
    select,
    split,
    tag,
    tokenize,
    train_mse,
    train_rnn,
    train_tagger,
)
from lrtag.cli.files import guarded
from lrtag.errors import ClosedPipe, LrtagError, UsageError
from lrtag.runtime.progress import log
from lrtag.version import VERSION

COMMANDS: dict[str, Callable[..., None]] = {
    "build": build.command,
    "tag": tag.command,
    "eval": evaluate.command,
    "align": align.command,
    "project": project.command,
    "encode-cooc": encode_cooc.command,
    "train-rnn": train_rnn.command,
    "segment": segment.command,
    "extract-cues": extract_cues.command,
    "train-mse": train_mse.command,
    "mimick": mimick.command,
    "train-tagger": train_tagger.command,
    "tokenize": tokenize.command,
    "annotate": annotate.command,
    "select": select.command,
    "split": split.command,
    "curve": curve.command,
    "convert": convert.command,
    "check": check.command,
    "info": info.command,
}

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _name, _command in COMMANDS.items():
    app.command(_name)(guarded(_command))
app.add_typer(plot.app, name="plot")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"lrtag {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Build part-of-speech and supersense taggers for low-resource languages.

    \b
    lrtag build --gold train.conllu --raw raw.txt -o my.lrtag
    lrtag tag -m my.lrtag test.conllu > pred.conllu
    lrtag eval test.conllu pred.conllu
    """


class _Stopped(BaseException):
    """A signal, as an exception that passes through typer and lets temporary files be removed."""


def _stop(number: int, frame: FrameType | None) -> NoReturn:
    signal.signal(number, signal.SIG_IGN)  # a second one must not cut the clean-up short
    raise _Stopped(number)


def main() -> None:
    # Imports and parsing make many objects and next to no cycles, so searches for those can wait.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if named := [c for c in app.registered_commands if [c.name] == sys.argv[1:2]]:
        app.registered_commands, app.registered_groups = named, []  # typer inspects every one
    # lrtag threads over tasks itself; idle BLAS and OpenMP pools would only spin.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal's encoding may lack some letters
        sys.stdout.reconfigure(errors="backslashreplace")
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    sys.exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Carry out a command line, report any error, and return the exit status."""
    messages.install()
    try:
        try:
            app(list(arguments), prog_name="lrtag")
        finally:
            messages.close()
    except SystemExit as end:
        return int(end.code or 0)
    except LrtagError as error:
        log.error("%s", error)
        return 2 if isinstance(error, UsageError) else 1
    except MemoryError:
        log.error("out of memory, or a worker was killed. Give the job more memory.")
        return 1
    except ClosedPipe:
        return 141  # as the shell reports it for any other filter
    except _Stopped as stopped:
        log.error("interrupted; output files are as they were.")
        return 128 + int(stopped.args[0])
    return 0

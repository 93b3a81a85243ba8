import os
import signal
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lrtag.cli.files import STORED, WriteChoices, Writes, corpus_output
from lrtag.cli.options import RawFiles, Seed, Threads
from lrtag.errors import require_extra
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run


def command(
    text: Annotated[Source, Argument(metavar="TEXT", help="The text to annotate, in any format.")],
    output: Annotated[
        str,
        Option("--output", "-o", metavar="GOLD", help="The .conllu file for your decisions."),
        Writes("annotation", [".conllu"]),
    ],
    model: Annotated[
        Source | None,
        Option("--model", "-m", metavar="MODEL", help="Start from this model."),
        STORED,
    ] = None,
    raw: RawFiles = None,
    gold: Annotated[
        list[Source] | None,
        Option("--gold", metavar="FILE", help="Earlier annotation to learn from. Repeatable."),
    ] = None,
    field: Annotated[
        list[str] | None,
        Option("--field", metavar="FIELD", help="By default the model's, or upos. Repeatable."),
    ] = None,
    tagset: Annotated[
        Source | None,
        Option(metavar="FILE", help="The first field's labels, one per line, with any help."),
    ] = None,
    write: WriteChoices = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 0,
    browser: Annotated[bool, Option("--open/--no-open", help="Open the page in a browser.")] = True,
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Annotate in a local page, where the tagger learns as you correct it.

    \b
    Example:
      lrtag annotate story.txt -o gold.conllu --raw raw.txt
    """
    require_extra("annotate", "filelock", "pydantic", "starlette", "uvicorn")
    from lrtag.web.server import Server, listening
    from lrtag.workbench.annotation.opening import Inputs, open_session

    given = Inputs(text, Path(output), model, raw or (), gold or (), tagset, field or ())
    choices = corpus_output(output, choices=write).writing.choices
    with listening(port) as listener, open_session(given, Run(seed, threads)) as session:
        server = Server(session, listener, choices)
        for number in (signal.SIGINT, signal.SIGTERM):  # here they are the ordinary way to end
            signal.signal(number, lambda *_: setattr(server, "should_exit", True))
        serving = server.start()
        session.learner.start()
        print(server.address, flush=True)
        log.info("The page is at that address. Each decision is saved in %s at once.", output)
        log.info("Press Ctrl-C here when you have finished.")
        if browser and _has_screen():
            server.open_browser()
        while serving.is_alive() and not server.should_exit:
            serving.join(0.2)
        session.learner.close()  # which ends any request that waits for a model
        serving.join(5)
    log.info("Stopped. The same command goes on from here.")


def _has_screen() -> bool:
    """Without one, Python would start a text browser, which cannot show the page."""
    names = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform != "linux" or any(map(os.environ.get, names))

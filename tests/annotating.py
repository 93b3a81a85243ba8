"""Sessions for tests. They learn only when told to `catch_up`, and in the test's own process."""

from contextlib import contextmanager
from pathlib import Path

from helpers import word_rows

from lrtag.formats.streams import Source
from lrtag.runtime.run import Run
from lrtag.web.server import Server, listening
from lrtag.workbench.annotation.opening import Inputs, open_session
from lrtag.workbench.annotation.session import Decision
from lrtag.workbench.annotation.worker import Runner

STORY = """Die kat slaap op die mat.
Die hond blaf vir die kat.
Ons drink koffie in New York.
Die kind speel buite.
"""
GOLD = Path("gold.conllu")


def opened(text="story.txt", **given):
    return open_session(Inputs(Source(text), GOLD, **given), Run(), Runner)


@contextmanager
def serving(session):
    with listening(0) as listener:
        server = Server(session, listener, {})
        thread = server.start()
        try:
            yield server
        finally:
            server.should_exit = True
            thread.join()


def word_at(session, number, form):
    """In the text's sentence with that number."""
    return next(w for w in session.sentence(number=number).sentence.words if w.form == form)


def give(session, number, form, label, field="upos"):
    return session.decide([Decision(word_at(session, number, form).ref, field, label)])


def answer(session, count):
    """Label the words that are asked about as the text itself does."""
    for _ in range(count):
        focus = session.question()
        word = focus.sentence.words[focus.word]
        session.decide([Decision(word.ref, "upos", word.choices["upos"][0].label)])


def saved(column=3, path=GOLD):
    """The labels that the file has."""
    rows = word_rows(Path(path).read_text("utf-8")) if Path(path).exists() else []
    return [f"{cells[1]}/{cells[column]}" for cells in rows if cells[column] != "_"]

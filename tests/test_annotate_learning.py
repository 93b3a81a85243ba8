"""What a session's model learns, and what the session leaves behind."""

import os
from pathlib import Path

import numpy as np
import pytest
from annotating import GOLD, STORY, answer, give, opened, saved, word_at
from helpers import EXAMPLE, accuracy, conllu_of, lrtag, word_rows

from lrtag.data.fields import XPOS_FIELD
from lrtag.errors import DataError, LrtagError, UsageError
from lrtag.formats.streams import Source
from lrtag.runtime.run import Run
from lrtag.tagging.loading import read_model
from lrtag.workbench.annotation.estimate import Progress
from lrtag.workbench.annotation.finishing import Finisher
from lrtag.workbench.annotation.review import Review
from lrtag.workbench.annotation.worker import Worker

FLEX = """<document version="2"><interlinear-text><paragraphs><paragraph><phrases><phrase><words>
<word><item type="txt" lang="qaa">kuri</item><item type="pos" lang="en">n</item></word>
<word><item type="txt" lang="qaa">sulo</item><item type="pos" lang="en">v</item></word>
<word><item type="txt" lang="qaa">wanu</item></word>
<word><item type="txt" lang="qaa">tika</item></word>
</words></phrase></phrases></paragraph></paragraphs></interlinear-text></document>"""


@pytest.fixture
def hasty(monkeypatch):
    """For tests that need a model, but not a good one."""
    steps = Run.steps
    monkeypatch.setattr(Run, "steps", lambda run, name, count: steps(run, name, min(count, 8)))


def test_from_nothing_to_a_model_and_a_tagged_text(write):
    with opened(EXAMPLE / "train.conllu") as session:
        finisher = Finisher(session, {})
        with pytest.raises(UsageError, match="Annotate some words"):
            finisher.save_model()
        for _ in range(2):
            answer(session, 60)
            session.learner.catch_up()
        assert session.learner.built.words == 120
        ((words, estimate),) = Review(session).status().curve
        write("gold.lrtag", "someone's earlier model")
        assert finisher.save_model().path == finisher.save_model().path == "gold-2.lrtag"
    assert len(saved()) == words == 120
    true = accuracy("gold-2.lrtag", EXAMPLE / "train.conllu")
    assert true > 0.6  # without weak labels on the neighbours, it is about 0.5
    assert abs(estimate - true) < 0.1
    with opened(EXAMPLE / "train.conllu") as session:
        status = Review(session).status()
        assert status.has_model
        assert status.curve == [(words, estimate)]


def test_a_correction_reaches_the_guesses_at_once_and_then_the_model(write, model):
    write("story.txt", STORY)
    with opened(model=Source(model)) as session:
        assert word_at(session, 2, "kat").choices["upos"][0].label != "INTJ"
        give(session, 1, "kat", "INTJ")
        best = word_at(session, 2, "kat").choices["upos"][0]
        assert (best.label, best.reason) == ("INTJ", "as before")
        session.learner.catch_up()
        best = word_at(session, 2, "kat").choices["upos"][0]
        assert (best.label, best.chance > 0.5) == ("INTJ", True)
    assert saved() == ["kat/INTJ"]


def test_an_export_has_the_persons_cuts_and_labels_and_marks_the_guesses(write, hasty):
    write("story.txt", STORY)
    with opened(fields=["upos,feats", "lemma"]) as session:
        session.recut(word_at(session, 3, "New").ref, "join words")
        for field, label in (("upos", "PROPN"), ("feats", "_"), ("lemma", "New York")):
            give(session, 3, "New York", label, field)
        for field, label in (("upos", "NOUN"), ("feats", "Number=Sing"), ("lemma", "kat")):
            give(session, 1, "kat", label, field)
        path = Finisher(session, {}).export(".conllu").path
    rows = word_rows(Path(path).read_text())
    assert len(rows) == 25
    assert all("_" not in cells[2:4] for cells in rows)
    checked = [cells[1:6] for cells in rows if "Unchecked=" not in cells[9]]
    assert checked == [
        ["kat", "kat", "NOUN", "_", "Number=Sing"],
        ["New York", "New York", "PROPN", "_", "_"],
    ]
    lrtag("check", path)


def test_a_document_is_exported_in_its_own_format(write, hasty):
    write("well.flextext", FLEX)
    with opened("well.flextext") as session:
        assert [own.label for own in Review(session).status().fields[0].labels] == ["n", "v"]
        give(session, 1, "wanu", "v")
        give(session, 1, "sulo", "n")
        finisher = Finisher(session, {})
        assert finisher.formats()[0].suffix == ".flextext"
        written = finisher.export(".flextext")
        assert "(1 in all)" in written.remarks[0]
        lrtag("convert", written.path, "-o", "back.conllu")
        assert saved(path="back.conllu")[:3] == ["kuri/n", "sulo/v", "wanu/v"]
        write("well.flextext", FLEX.replace("kuri", "kurima"))
        with pytest.raises(DataError, match="has changed"):
            finisher.export(".flextext")


def test_a_given_model_keeps_what_the_new_gold_lacks(write, hasty):
    write("story.txt", STORY)
    rows = ["1\tmice\tmouse\t_\tplural", "2\tran\trun\t_\tpast", "3\tfar\tfar\t_\tplace"]
    write("old.conllu", "".join(row + "\t_" * 5 + "\n" for row in rows) + "\n")
    lrtag("build", "--gold", "old.conllu", "--field", "xpos,lemma", "-o", "old.lrtag")
    with opened(model=Source("old.lrtag")) as session:
        give(session, 1, "slaap", "past", "xpos")
        give(session, 1, "slaap", "slapen", "lemma")
        path = Finisher(session, {}).save_model().path
    assert read_model(Source(path)).head(XPOS_FIELD).labels == ["past", "place", "plural"]
    tagged = lrtag("tag", "-m", path, stdin="mice slaap").out
    assert [cells[2] for cells in word_rows(tagged)] == ["mouse", "slapen"]


def test_glosses_come_with_morphs_and_spread_to_new_words(write):
    write("story.txt", "kuri kurima suloma\nsulo kuri tikama\n")
    with opened(fields=["gloss"]) as session:
        for form, morphs, gloss in [("kurima", "kuri-ma", "dog-PL"), ("sulo", "sulo", "cat")]:
            give(session, 1 + (form == "sulo"), form, morphs, "MSeg")
            give(session, 1 + (form == "sulo"), form, gloss, "gloss")
        session.learner.catch_up()
        choices = word_at(session, 1, "suloma").choices
        assert [own[0].label for own in choices.values()] == ["sulo-ma", "cat-PL"]
        with pytest.raises(UsageError, match="Replace"):
            give(session, 2, "tikama", "***-PL", "gloss")
        finisher = Finisher(session, {})
        exported = Path(finisher.export(".conllu").path).read_text()
        assert "MSeg=kuri-ma|MGloss=dog-PL\n" in exported
        assert "MGloss=cat-PL" in exported
        assert "cat-PL" in lrtag("tag", "-m", finisher.save_model().path, "story.txt").out


def test_suspects_point_at_the_spoilt_label(write, hasty):
    sentences = [f"die/DET {noun}/NOUN slaap/VERB" for noun in "abcdefghijkl"]
    sentences[7] = "die/DTE h/NOUN slaap/VERB"
    write("story.txt", STORY)
    write(GOLD, conllu_of(*sentences))
    with opened() as session:
        line = Review(session).suspects("upos").lines[0]
    assert (line.word.form, line.after, line.suggestion) == ("die", " h slaap", "DET")


def test_the_estimate_is_not_fooled_by_hard_questions():
    """A model that is overconfident, and is asked only where it is least sure."""
    rng, progress = np.random.default_rng(0), Progress()
    odds = rng.normal(3, 2, 5000)
    said, right = 1 / (1 + np.exp(-odds)), rng.random(5000) < 1 / (1 + np.exp(1 - odds))
    hard = np.flatnonzero(said < 0.8)[:300]
    for word in hard:
        progress.answered(float(said[word]), bool(right[word]))
    assert right[hard].mean() < right.mean() - 0.3
    assert said.mean() > right.mean() + 0.07
    assert progress.estimate(said) == pytest.approx(right.mean(), abs=0.035)


def test_a_worker_reports_faults_and_outlives_being_killed():
    worker = Worker(3)
    try:
        with pytest.raises(LrtagError, match="was stopped"):
            worker.run(os._exit)
        with pytest.raises(LrtagError, match="ZeroDivisionError"):
            worker.run(divmod, 0)
        assert worker.run(pow, 2) == 9
    finally:
        worker.close()

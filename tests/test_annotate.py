"""A session's decisions, and the file that holds them."""

import errno
import os
from pathlib import Path

import pytest
from annotating import GOLD, STORY, give, opened, saved, word_at
from helpers import conllu_of, lrtag, refused, word_rows
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lrtag.data.fields import POS
from lrtag.errors import DataError, UsageError
from lrtag.formats.streams import Source
from lrtag.workbench.annotation import gold_file
from lrtag.workbench.annotation.review import Review
from lrtag.workbench.annotation.session import Conflict, Decision
from lrtag.workbench.annotation.tagsets import read_tagset


@pytest.fixture(autouse=True)
def story(write, monkeypatch):
    monkeypatch.setattr(gold_file, "_SETTLING", 0)
    return write("story.txt", STORY)


@pytest.fixture
def session(story):
    with opened() as session:
        yield session


def sentences(session):
    found, focus = [], session.sentence(0)
    while True:
        found.append([word.form for word in focus.sentence.words])
        if not focus.after:
            return found
        focus = session.sentence(focus.after[0])


def test_every_word_is_asked_about_once_and_the_commonest_first(session):
    asked = []
    while focus := session.question():
        word = focus.sentence.words[focus.word]
        asked.append(word.form)
        session.skip(word.ref) if word.form == "." else session.decide(
            [Decision(word.ref, "upos", "X")]
        )
    assert asked[0].lower() == "die"
    assert sorted(asked) == sorted(STORY.replace(".", " .").split())
    assert Review(session).flagged().total == 4
    session.undo()
    assert session.question() is not None
    lrtag("check", GOLD)


def test_a_session_goes_on_where_it_stopped_even_if_the_text_has_grown(write):
    with opened() as session:
        give(session, 2, "hond", "NOUN")
        session.note(word_at(session, 2, "blaf").ref, "a|b=c  100%\t<b>\nx")
        session.recut(word_at(session, 3, "New").ref, "join words")
        session.recut(word_at(session, 3, "in").ref, "split sentence")
        before = sentences(session)
    write("story.txt", f"Dit is nuut.\n{STORY}")
    with opened() as session:
        assert sentences(session)[1:] == before
        assert word_at(session, 3, "hond").labels == {"upos": "NOUN"}
        assert word_at(session, 3, "blaf").note == "a|b=c  100%\t<b>\nx"


def test_the_texts_own_labels_are_offered_but_not_saved(write):
    write("tagged.conllu", conllu_of("dogs/NOUN bark/VERB"))
    with opened("tagged.conllu", fields=["upos", "feats"]) as session:
        assert word_at(session, 1, "bark").choices["upos"][0].label == "VERB"
        done = give(session, 1, "dogs", "PROPN")
        assert session.question(done.start, done.word).word == 0  # it still lacks features
        give(session, 1, "dogs", "Number=Plur Case=Nom", "feats")
    assert saved() == ["dogs/PROPN"]
    assert saved(5) == ["dogs/Case=Nom|Number=Plur"]
    assert saved(9) == ["bark/Unknown=feats"]


def test_a_field_that_is_added_later_starts_undecided():
    with opened() as session:
        give(session, 1, "kat", "NOUN")
    with opened(fields=["feats"]) as session:
        assert word_at(session, 1, "kat").labels == {"feats": None}
        give(session, 1, "op", "_", "feats")
    with opened(fields=["feats"]) as session:
        assert [word_at(session, 1, form).labels["feats"] for form in ("kat", "op")] == [None, "_"]


def test_sentences_from_elsewhere_and_unchecked_guesses_stay_as_they_are(write):
    other = "# a remark\n" + conllu_of("far/ADV/x/_/Unchecked=Yes away/ADV")
    write("gold.conllu", other.replace("\n", "\r\n"))
    with opened() as session:
        give(session, 1, "kat", "NOUN")
        assert other.removeprefix("# a remark\n") in GOLD.read_text()
        (line,) = Review(session).concordance("FAR").lines
        assert line.word.labels == {"upos": None}
        session.decide([Decision(line.word.ref, "upos", "ADJ")])
    assert saved(9)[-1] == "far/Unchecked=xpos"


def test_a_projects_own_labels_keep_their_case(write):
    write("tags.txt", "n noun\nv verb\nadv adverb of any kind\n")
    with opened(tagset=Source("tags.txt")) as session:
        give(session, 4, "buite", "adv")
        assert word_at(session, 4, "buite").labels == {"upos": "adv"}
        with pytest.raises(UsageError, match="not in the tagset"):
            give(session, 4, "kind", "NOUN")


@pytest.mark.parametrize(
    "content",
    [
        "n\tnoun, or name\nv\tverb\n",
        "\ufeffMy tags\r\n\r\nTag;Description\r\nn;noun, or name\r\n;\r\nv;verb\r\n",
        'label,help\nn,"noun, or name"\nv,verb',
        "Meaning\tTag\nnoun, or name\tn\nverb\tv\n",
        "n\u00a0noun, or name\nv - verb\n",
        "n   noun, or name\nv   verb\n",
    ],
)
def test_a_tagset_as_people_save_it(write, content):
    found = read_tagset(Source(write("tags", content)), POS)
    assert found.help == {"n": "noun, or name", "v": "verb"}


def test_undo_goes_back_step_by_step(session):
    give(session, 1, "kat", "NOUN")
    lines = Review(session).concordance("die").lines
    session.decide([Decision(line.word.ref, "upos", "DET") for line in lines])
    assert len(saved()) == 1 + len(lines) == 6
    session.undo()
    assert saved() == ["kat/NOUN"]
    assert session.undo().summary == "“kat” as NOUN"
    assert GOLD.read_text() == ""
    with pytest.raises(UsageError, match="nothing to undo"):
        session.undo()


def test_a_stale_page_cannot_overwrite_a_decision(session):
    kat, mat = word_at(session, 1, "kat"), word_at(session, 1, "mat")
    give(session, 1, "kat", "NOUN")
    with pytest.raises(Conflict):
        session.decide([Decision(mat.ref, "upos", "X"), Decision(kat.ref, "upos", "VERB")])
    session.decide([Decision(mat.ref, "upos", "NOUN")])
    assert saved() == ["kat/NOUN", "mat/NOUN"]


def test_a_full_disk_changes_nothing(session, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    give(session, 1, "kat", "NOUN")
    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", full)
        with pytest.raises(DataError, match="No space"):
            give(session, 1, "mat", "NOUN")
    assert word_at(session, 1, "mat").labels == {"upos": None}
    assert saved() == ["kat/NOUN"]
    assert not list(Path().glob(".lrtag-*"))


def test_an_editors_stale_copy_loses_no_decision(session):
    give(session, 1, "kat", "NOUN")
    give(session, 4, "kind", "NOUN")
    copy = GOLD.read_text()
    give(session, 1, "slaap", "VERB")
    give(session, 2, "hond", "NOUN")
    GOLD.write_text(copy.replace("kat\t_\tNOUN", "kat\t_\tPROPN"))
    give(session, 1, "mat", "NOUN")
    assert saved() == ["kat/PROPN", "slaap/VERB", "mat/NOUN", "hond/NOUN", "kind/NOUN"]
    assert "put back" in session.notices[0]


def test_what_an_editor_removes_from_a_current_copy_stays_removed(session):
    give(session, 1, "kat", "NOUN")
    give(session, 2, "hond", "NOUN")
    GOLD.write_text(GOLD.read_text().partition("\n\n")[2])
    give(session, 4, "kind", "NOUN")
    assert saved() == ["hond/NOUN", "kind/NOUN"]
    assert saved(path="gold.conllu.session/before-outside-edit.conllu") == ["kat/NOUN", "hond/NOUN"]


def test_a_deleted_file_is_restored_and_a_broken_one_is_left_alone(session):
    give(session, 1, "kat", "NOUN")
    GOLD.unlink()
    assert "deleted" in Review(session).status().notices[0]
    whole = GOLD.read_text()
    GOLD.write_text(broken := whole.replace("kat\t_\t", "kat\t"))
    assert "line" in Review(session).status().file_fault
    with pytest.raises(DataError, match="10 tab-separated"):
        give(session, 1, "mat", "NOUN")
    assert GOLD.read_text() == broken
    GOLD.write_text(whole)
    give(session, 1, "mat", "NOUN")
    assert saved() == ["kat/NOUN", "mat/NOUN"]


def test_splitting_and_joining(session):
    give(session, 3, "Ons", "PRON")
    session.recut(word_at(session, 3, "koffie").ref, "split word", "kof fie")
    session.recut(word_at(session, 3, "in").ref, "split word", "in die")
    session.recut(word_at(session, 3, "New").ref, "join words")
    session.recut(word_at(session, 3, "Ons").ref, "join sentences")
    text = GOLD.read_text()
    assert "# text = Ons drink koffie in New York. Die kind speel buite.\n" in text
    assert "\n5-6\tin\t" in text
    forms = [cells[1] for cells in word_rows(text)]
    assert forms[:9] == ["Ons", "drink", "kof", "fie", "in", "die", "New York", ".", "Die"]
    assert saved() == ["Ons/PRON"]


def test_a_tree_is_never_broken(write):
    write("tree.conllu", "1\tab\t_\t_\t_\t_\t0\troot\t_\t_\n\n")
    with opened("tree.conllu") as session, pytest.raises(UsageError, match="dependency tree"):
        session.recut(word_at(session, 1, "ab").ref, "split word", "a b")


STEPS = ["split word", "contract", "join words", "split sentence", "join sentences", "undo", "drop"]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 40), st.integers(0, 6)), max_size=8)
)
def test_any_cutting_keeps_the_text_and_survives_a_restart(steps):
    GOLD.unlink(missing_ok=True)
    with opened() as session:
        for step, place, number in steps:
            focus = session.sentence(place, number)
            word = focus.sentence.words[focus.word]
            try:
                if step == "undo":
                    session.undo()
                elif step == "drop" and GOLD.exists():
                    GOLD.write_text(GOLD.read_text().partition("\n\n")[2])
                elif step == "contract":
                    session.recut(word.ref, "split word", "de le")
                elif step != "drop":
                    session.recut(word.ref, step, f"{word.form[0]} {word.form[1:]}")
            except UsageError:
                continue
        before, letters = sentences(session), ""
        while passage := session.gold.at(len(letters)):
            letters += passage.letters
        assert letters == "".join(STORY.split())
    with opened() as session:
        assert sentences(session) == before


def test_refusals(write, session):
    command = "annotate", "story.txt", "--no-open", "-o"
    assert "another `lrtag annotate`" in refused(*command, GOLD)
    assert ".conllu" in refused(*command, "-", status=2)
    assert ".conllu" in refused(*command, "gold.csv", status=2)
    assert "cannot write" in refused(*command, "no/such/gold.conllu")
    write("broken.conllu", "1\tkat\n\n")
    assert "broken.conllu, line 1" in refused(*command, "broken.conllu")
    write("text.conllu", conllu_of("a b"))
    assert "destroy" in refused("annotate", "text.conllu", "-o", "text.conllu", status=2)

"""Keeps a model in step with the gold, at two speeds.

Now and then a model is built as `lrtag build` would do it, which takes many seconds. After every
decision a copy of that model is adapted to what has been annotated since, which takes about one.
Lemmas and glosses have no network to adapt; they are learned anew between the builds.
"""

import hashlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Ints
from lrtag.data.corpus import Corpus
from lrtag.data.fields import GLOSS, Field
from lrtag.errors import LrtagError
from lrtag.model.backbone import Backbone
from lrtag.model.pipeline import Pipeline
from lrtag.workbench.annotation import rounds
from lrtag.workbench.annotation.estimate import Progress
from lrtag.workbench.annotation.folder import SessionFolder
from lrtag.workbench.annotation.gold_file import GoldFile
from lrtag.workbench.annotation.passages import Passage
from lrtag.workbench.annotation.rounds import Setting
from lrtag.workbench.annotation.worker import Runner

_LEAST_NEW, _MOST_NEW = 100, 500  # decisions between builds; within these, until the gold doubles
_STALE = 5  # decisions after which new questions come before newer guesses
_RETRY = 30  # seconds


class Snapshot(NamedTuple):
    """The gold at one moment."""

    revision: int
    passages: Sequence[Passage]

    @classmethod
    def of(cls, gold: GoldFile) -> "Snapshot":
        return cls(gold.revision, list(gold.passages.values()))

    def content(self, after: int = -1) -> bytes:
        """As CoNLL-U: the sentences that have changed after a revision."""
        return b"".join(passage.rendered for passage in self.passages if passage.revision > after)

    def count(self, field: Field) -> int:
        return sum(len(passage.decisions[field]) for passage in self.passages)

    def skipped_forms(self) -> set[str]:
        return {p.normal_forms[n] for p in self.passages for n in p.flagged if p.is_skipped(n)}


class Built(NamedTuple):
    model: Pipeline | None
    revision: int  # of the gold that it has learned; -1 if it has not learned this gold
    words: int
    open_revision: int  # the same for lemmas and glosses, which are renewed more often


class Learner:
    def __init__(
        self,
        setting: Setting,
        folder: SessionFolder,
        gold: Snapshot,
        runner: type[Runner[Setting]],
    ) -> None:
        self.setting, self._folder, self._gold = setting, folder, gold
        self._field = setting.fields[0]
        self._has_open_fields = any(field.is_open for field in setting.fields)
        run, nothing = setting.run, Corpus.join([])
        light = replace(setting, raw=nothing, given=None, run=run.on_one_thread())
        self._adapter, self._judge = runner(light, 1), runner(light, 5)
        # One core is left to the page and the adapter.
        self._builder = runner(
            replace(setting, run=replace(run, threads=max(1, run.threads - 1))), 5
        )
        self.backbone = (setting.given and setting.given.starting_point) or folder.backbone()
        if list(setting.fields) == [GLOSS]:  # glosses have no use for one
            self.backbone = Backbone.untrained()
        model, learned = folder.model()
        is_current = learned == _checksum(gold)
        model = model if is_current or gold.passages else None  # the user is starting afresh
        revision = gold.revision if is_current else -1
        self._is_outdated = not is_current and bool(model or setting.more_gold)
        self.built = Built(
            model or setting.given, revision, gold.count(self._field) * is_current, revision
        )
        self.model = self.built.model  # the latest, which gives the guesses
        self.questions: Ints = np.empty(0, int)  # words of the text, the most useful first
        self.chosen_at = 0  # the revision for which they were chosen
        self.adapted_to = revision  # the revision that `model` has learned
        self.open_fields_know = revision  # likewise, for the lemmas and glosses in `model`
        self.progress = folder.progress(self._field.name) if gold.passages else Progress()
        self.activity: dict[str, str] = {}  # by thread, what it is doing
        self.faults: dict[str, str] = {}
        self._adapted_from: object = None
        self._changed, self._building = threading.Condition(), threading.Lock()
        self._is_closed = False

    def start(self) -> None:
        """From now on it works by itself."""
        for name, step in (("adapter", self._adapt_if_due), ("builder", self._build_if_due)):
            threading.Thread(target=self._keep_doing, args=(name, step), daemon=True).start()

    def catch_up(self) -> None:
        """Do at once what `start` would get done in time."""
        while self._build_if_due() or self._adapt_if_due():
            pass

    def follow(self, gold: Snapshot) -> None:
        with self._changed:
            self._gold = gold
            self._changed.notify_all()

    def close(self) -> None:
        self._is_closed = True
        self._wake()
        for runner in (self._adapter, self._builder, self._judge):
            runner.close()

    def finished_model(self) -> Pipeline | None:
        """Built from all the gold that there is now."""
        gold = self._gold
        with self._building:
            if self.built.revision != gold.revision:
                self._build(gold)
            if not (model := self.built.model):
                return None
        given = self.setting.given
        learn = rounds.learn_tokenizer
        tokenizer = given.tokenizer if given else self._builder.run(learn, gold.content())
        backbone = None if model.fields == (GLOSS,) else self.backbone
        return replace(model, tokenizer=tokenizer, pretrained=backbone)

    def suspects(self, gold: Snapshot, field: Field) -> list[tuple[int, str, str]]:
        return self._judge.run(rounds.suspects, self.backbone, gold.content(), field)

    def _keep_doing(self, name: str, step: Callable[[], bool]) -> None:
        while not self._is_closed:
            state, pause = self._state(), None
            try:
                if step():
                    self.faults.pop(name, None)
                    continue
            except LrtagError as error:
                self.faults[name], pause = str(error), _RETRY
            finally:
                self.activity.pop(name, None)
            with self._changed:
                if pause:
                    self._changed.wait_for(lambda: self._is_closed, pause)
                elif state == self._state() and not self._is_closed:
                    self._changed.wait()

    def _state(self) -> tuple[int, int, int, bool]:
        built = self.built
        return self._gold.revision, built.revision, built.open_revision, self.backbone is None

    def _adapt_if_due(self) -> bool:
        if self._adapted_from is None:
            self._adapter.run(rounds.warm_up)
        if (state := self._state()) == self._adapted_from:
            return False
        gold, (base, learned, _, open_revision) = self._gold, self.built
        self.activity["adapter"] = "learning"
        base = base and replace(base, pretrained=None)
        lacks_head = not base or any(f not in base.fields for f in self.setting.fields)
        if (recent := gold.content(learned)) or not base:
            start = self.backbone if lacks_head else None
            self.model = self._adapter.run(rounds.adapt, base, start, gold.content(), recent)
        else:
            self.model = base
        self.adapted_to, self.open_fields_know = gold.revision, open_revision
        if state == self._state() or gold.revision >= self.chosen_at + _STALE:
            self._survey(gold, is_built=base is not None)
        self._adapted_from = state
        return True

    def _survey(self, gold: Snapshot, is_built: bool) -> None:
        self.questions, confidences = self._adapter.run(
            rounds.survey, self.model, gold.content(), gold.skipped_forms(), gold.revision
        )
        self.chosen_at = gold.revision
        if is_built:
            self.progress.record(gold.count(self._field), confidences)
            self._folder.keep_progress(self._field.name, self.progress)

    def _build_if_due(self) -> bool:
        with self._building:
            if self.backbone is None:
                self.activity["builder"] = "pretraining"
                self._pretrain()
            elif self._is_build_due(self._gold):
                self.activity["builder"] = "building"
                self._build(self._gold)
            elif self.built.open_revision < self._gold.revision and self._has_open_fields:
                self.activity["builder"] = "learning"
                self._renew_open_fields(self._gold)
            else:
                return False
            return True

    def _is_build_due(self, gold: Snapshot) -> bool:
        _, revision, words, _ = self.built
        if revision == gold.revision:
            return False
        if revision < 0 and self._is_outdated:
            return True
        changed = sum(passage.revision > max(revision, 0) for passage in gold.passages)
        new = max(gold.count(self._field) - words, changed)
        return new >= min(max(words, _LEAST_NEW), _MOST_NEW)

    def _pretrain(self) -> None:
        self.backbone = self._builder.run(rounds.pretrain)
        self._folder.keep_backbone(self.backbone)
        self._wake()

    def _build(self, gold: Snapshot) -> None:
        if self.backbone is None:
            self._pretrain()
        assert self.backbone
        model = self._builder.run(rounds.build_model, self.backbone, gold.content())
        self.built = Built(model, gold.revision, gold.count(self._field), gold.revision)
        if model:
            self._folder.keep_model(model, _checksum(gold))
        self._wake()

    def _renew_open_fields(self, gold: Snapshot) -> None:
        new, old = self._builder.run(rounds.renew_open_fields, gold.content()), self.built.model
        model = new.over(old) if new and old else new or old
        self.built = self.built._replace(model=model, open_revision=gold.revision)
        self._wake()

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()


def _checksum(gold: Snapshot) -> str:
    return hashlib.sha256(gold.content()).hexdigest()

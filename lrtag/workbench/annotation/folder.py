"""The folder beside the gold, with what a session would be slow to work out again.

It holds no annotation. Whatever is missing, damaged or made from other files is made anew.
"""

import json
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock, Timeout

from lrtag.errors import DataError, LrtagError
from lrtag.features.embedder import Embedder
from lrtag.formats import model_file, streams
from lrtag.formats.model_file import Stored
from lrtag.formats.streams import Source
from lrtag.model.backbone import Backbone
from lrtag.model.pipeline import Pipeline
from lrtag.tagging.loading import restore
from lrtag.workbench.annotation.estimate import Progress


class SessionFolder:
    def __init__(self, gold: Path) -> None:
        """Takes a lock, so that no second session can work on the same gold."""
        real = gold.resolve()
        self.path = real.with_name(f"{real.name}.session")
        self.backup = self.path / "before-outside-edit.conllu"
        self.inputs = ""  # a checksum of all that the stored models depend on, besides the gold
        self._lock = FileLock(self.path / "lock", thread_local=False)
        try:
            self.path.mkdir(exist_ok=True)
            self._lock.acquire(blocking=False)
        except Timeout:
            message = "another `lrtag annotate` is working on it. Use that one's page, or stop it."
            raise DataError(message, str(gold)) from None
        except OSError as error:
            raise DataError(f"cannot write beside it: {error.strerror}.", str(gold)) from error

    def close(self) -> None:
        self._lock.release()

    def backbone(self) -> Backbone | None:
        with suppress(LrtagError), model_file.damage_reported(""):
            stored = self._read("backbone.lrtag")
            return Backbone.restore(stored, Embedder.restore(stored.part("vectors")))
        return None

    def keep_backbone(self, backbone: Backbone) -> None:
        stored = backbone.stored().including("vectors", backbone.embedder.stored())
        self._write("backbone.lrtag", stored)

    def model(self) -> tuple[Pipeline | None, str]:
        """The last model that was built, and the checksum of the gold that it was built from."""
        with suppress(LrtagError), model_file.damage_reported(""):
            stored = self._read("model.lrtag")
            return restore(stored, ""), stored.header["gold"]
        return None, ""

    def keep_model(self, model: Pipeline, gold: str) -> None:
        self._write("model.lrtag", replace(model, pretrained=None).stored(), gold=gold)

    def progress(self, field: str) -> Progress:
        with suppress(OSError, LookupError, TypeError, ValueError):
            kept = json.loads((self.path / "progress.json").read_bytes())[field]
            return Progress(
                [(float(confidence), bool(right)) for confidence, right in kept["answers"]],
                [(int(words), float(accuracy)) for words, accuracy in kept["curve"]],
            )
        return Progress()

    def keep_progress(self, field: str, progress: Progress) -> None:
        with suppress(LrtagError):
            streams.write_text(self.path / "progress.json", [json.dumps({field: asdict(progress)})])

    def _read(self, name: str) -> Stored:
        stored = model_file.read(Source(self.path / name))
        if stored.header["session"] != self.inputs:
            raise LrtagError("made from other files")
        return stored

    def _write(self, name: str, stored: Stored, **notes: str) -> None:
        header = {**stored.header, **notes, "session": self.inputs}
        # On a full disk the next decision will say so; this file can wait.
        with suppress(LrtagError), streams.output(self.path / name) as stream:
            stream.write(model_file.dumps(replace(stored, header=header)))

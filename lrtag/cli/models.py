"""What the commands that train a tagger do around the training."""

import shlex
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from lrtag.runtime.progress import log

if TYPE_CHECKING:
    from lrtag.training.built import Built

_LABELS_SHOWN = 20


def train_and_save(train: Callable[[], "Built"], output: str) -> None:
    from lrtag.formats import model_file, streams

    started = time.monotonic()
    # Opened first, so that a path that cannot be written fails before the training.
    with streams.output(output) as stream:
        built = train()
        stream.write(model_file.dumps(built.stored))
    log.info("Wrote %s in %.0f s.", output, time.monotonic() - started)
    log.info("Words:  %s", ", ".join(f"{count:,} {kind}" for kind, count in built.words.items()))
    for field in built.model.fields:
        if labels := getattr(built.model.head(field), "labels", None):
            shown = " ".join(labels[:_LABELS_SHOWN]) if "=" not in labels[0] else labels[0]
            shown += " ..." * (shown.count(" ") + 1 < len(labels))
            log.info("Labels: %d in %s (%s)", len(labels), field.name, shown)
    if built.unlearned:
        names = ", ".join(field.name for field in built.unlearned)
        log.info("Also:   the gold has %s. Add --field all to learn every column.", names)
    languages = list(getattr(built.model.components[-1], "languages", ()))
    options = ["-m", output, *(["--lang", languages[-1]] if len(languages) > 1 else [])]
    log.info("Next:   lrtag tag %s INPUT > tagged.conllu", shlex.join(options))

"""Run benchmark suites, and rewrite their tables in docs/benchmarks.md."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench

SUITES = {
    "tagging": "tagging:accuracy",
    "alsatian": "tagging:alsatian",
    "encoder": "tagging:encoder",
    "tagging-speed": "tagging:speed",
    "whole-word": "whole_word:accuracy",
    "whole-word-speed": "whole_word:speed",
    "alignment": "alignment:accuracy",
    "alignment-speed": "alignment:speed",
    "embeddings": "embeddings:accuracy",
    "embeddings-cap": "embeddings:cap",
    "embeddings-speed": "embeddings:speed",
    "related": "related:accuracy",
    "transfer": "transfer:accuracy",
    "transfer-speed": "transfer:speed",
    "supersenses": "supersenses:accuracy",
    "glossing": "glossing:accuracy",
    "glossing-dev": "glossing:on_dev",
    "supersenses-encoder": "supersenses:encoder",
    "paper-supersenses": "papers:supersenses",
    "paper-transposition": "papers:transposition",
    "paper-grid": "papers:grid",
    "selection": "workbench:selection",
    "annotating": "annotating:simulation",
    "annotating-speed": "annotating:latency",
    "suspects": "workbench:suspects",
    "segmentation": "segmentation:accuracy",
    "segmentation-2k": "segmentation:from_little",
    "segmentation-french": "segmentation:french",
    "segmentation-speed": "segmentation:speed",
    "commands": "commands:scaling",
    "documents": "documents:scaling",
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
parser.add_argument("--work", type=Path, default=Path("build/bench"))
parser.add_argument("suites", nargs="*", metavar="SUITE", help=" ".join(SUITES))
options = parser.parse_args()
if not options.data.is_dir():
    parser.error(f"{options.data} is not a folder; docs/benchmarks.md says what it must hold")
if unknown := set(options.suites) - set(SUITES):
    parser.error(f"no such suite: {' '.join(unknown)}")
bench = Bench(options.data.resolve(), options.work.resolve())
for name in options.suites or SUITES:
    module, function = SUITES[name].split(":")
    bench.publish(name, getattr(import_module(f"benchmarks.{module}"), function)(bench))

"""Running whole processes under measurement, and writing the results into the docs."""

import json
import lzma
import os
import random
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "benchmarks.md"

Table = list[list[str]]


class Cost(NamedTuple):
    seconds: float
    mebibytes: float  # the peak of the largest process


@dataclass
class Bench:
    data: Path
    work: Path

    def __post_init__(self) -> None:
        self.work.mkdir(parents=True, exist_ok=True)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.environment = {**os.environ, "PATH": path, "PYTHONPATH": str(ROOT)}

    def run(self, template: str, *values: object) -> Cost:
        """Run a shell line in the work folder, with each {} filled by a quoted value."""
        line = template.format(*(shlex.quote(str(value)) for value in values))
        with open(self.work / "stderr.log", "w+") as log:
            started = time.perf_counter()
            shell = ["bash", "-o", "pipefail", "-ec", line]
            process = subprocess.Popen(shell, cwd=self.work, env=self.environment, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            cost = Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)
            if status:
                log.seek(0)
                sys.exit(f"{line}\n{log.read()[-2000:]}")
        print(f"{cost.seconds:7.1f} s {cost.mebibytes:6.0f} MiB  {line}", file=sys.stderr)
        return cost

    def best_of(self, runs: int, template: str, *values: object) -> Cost:
        return min(self.run(template, *values) for _ in range(runs))

    def made(self, name: str, template: str, *values: object) -> Path:
        """A file that suites share, written by a line that ends in `-o`. Never for a time."""
        if not (self.work / name).exists():
            self.run(template + " {}", *values, name)
        return self.work / name

    def score(self, arguments: str, *values: object) -> dict[str, Any]:
        self.run(f"lrtag eval --json -o score.json {arguments}", *values)
        return json.loads((self.work / "score.json").read_text())

    def accuracy(self, gold: Path, predicted: object, field: str = "upos") -> float:
        return 100 * self.score("{} {} --field {}", gold, predicted, field)["accuracy"]

    def plain(self, path: Path) -> Path:
        """An uncompressed copy, for peers that cannot read .xz."""
        name = "-".join(path.relative_to(self.data).with_suffix("").parts)
        copy = self.work / f"1x-{name}"
        if not copy.exists():
            with lzma.open(path) as source, open(copy, "wb") as target:
                target.writelines(source)
        return copy

    def tenfold(self, path: Path) -> Path:
        """Ten copies, each with a third of its long words respelt, so the vocabulary grows too."""
        lines, result = path.read_text().split("\n")[:-1], path.with_name(f"10x-{path.name}")
        words = sorted({word for line in lines for word in line.split() if len(word) > 6})
        with open(result, "w") as out:
            for copy, letter in enumerate("abcdefghij"):
                chosen = random.Random(copy).sample(words, len(words) // 3)
                new = {word: word[:2] + letter + word[2:] for word in chosen}
                out.writelines(" ".join(new.get(w, w) for w in x.split()) + "\n" for x in lines)
        return result

    def remembered(self, key: str, measure: Callable[[], Any]) -> Any:
        """For a slow peer's accuracy, which does not change between runs. Never for a time."""
        path = self.work / f"{key}.json"
        if not path.exists():
            path.write_text(json.dumps(measure()))
        return json.loads(path.read_text())

    def publish(self, name: str, tables: Sequence[Table]) -> None:
        text = "\n".join(map(markdown, tables))
        print(text)
        section = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
        PAGE.write_text(section.sub(lambda found: found[1] + text + found[2], PAGE.read_text()))


def word_rows(path: Path) -> list[list[str]]:
    rows = (line.split("\t") for line in path.read_text().split("\n"))
    return [cells for cells in rows if cells[0].isdigit()]


def markdown(table: Table) -> str:
    header, *rows = table
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def with_mean(name: str, values: Iterable[float], digits: int = 1) -> list[str]:
    numbers = list(values)
    return [name, *(f"{number:.{digits}f}" for number in [*numbers, mean(numbers)])]

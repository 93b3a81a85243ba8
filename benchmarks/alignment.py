"""`align` beside eflomal and fast_align, and `project` beside the `conllu` package."""

from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.harness import Bench, Table

PAIRS = ["en-es", "en-et", "en-it", "en-ru", "ro-en", "en-fr"]
PEERS = {
    "fast_align (systran-align)": "fast_align {} {}",
    "eflomal": "eflomal_align {} {} 0",
    "eflomal, four-letter stems": "eflomal_align {} {} 4",
}


def sides(bench: Bench, pair: str) -> list[Path]:
    return [bench.plain(bench.data / "align" / pair / f"{side}.txt.xz") for side in ("src", "tgt")]


def error_rates(bench: Bench, pair: str, links: str) -> tuple[float, float]:
    """On the whole gold, and on its second half, which played no part in choosing settings."""
    gold = bench.plain(bench.data / "align" / pair / "gold.txt.xz")
    half = f"+{len(gold.read_text().splitlines()) // 2 + 1}"
    whole = bench.score("--links {} {}", gold, links)
    rest = bench.score("--links <(tail -n {} {}) <(tail -n {} {})", half, gold, half, links)
    return 100 * whole["aer"], 100 * rest["aer"]


def peer_error_rates(bench: Bench, pair: str, command: str) -> tuple[float, float]:
    """A peer prints one or more candidate sets of links, tab-separated; it gets its best."""
    bench.run(f"python -m benchmarks.peers.{command} > candidates", *sides(bench, pair))
    with open(bench.work / "candidates") as lines:
        count = next(lines).count("\t") + 1
    rates = []
    for column in range(1, count + 1):
        bench.run("cut -f {} candidates > peer.links", column)
        rates.append(error_rates(bench, pair, "peer.links"))
    return min(rates)


def accuracy(bench: Bench) -> list[Table]:
    def row(name: str, rates: list[float]) -> list[str]:
        return [name, *(f"{rate:.1f}" for rate in [*rates[:4], mean(rates[:4]), *rates[4:]])]

    rates = {
        name: [
            bench.remembered(f"aer{number}-{pair}", partial(peer_error_rates, bench, pair, command))
            for pair in PAIRS
        ]
        for number, (name, command) in enumerate(PEERS.items())
    }
    ours = rates["**lrtag**"] = []
    for pair in PAIRS:
        bench.run("lrtag align {} {} > our.links", *sides(bench, pair))
        ours.append(error_rates(bench, pair, "our.links"))
    # lrtag's settings were chosen on the first half of each gold, so the second is the fair test.
    titles = {1: "AER, untuned half of the gold", 0: "AER, whole gold"}
    return [
        [
            [title, *PAIRS[:4], "mean of four", *PAIRS[4:]],
            *(row(name, [rate[part] for rate in found]) for name, found in rates.items()),
        ]
        for part, title in titles.items()
    ]


def speed(bench: Bench) -> list[Table]:
    source, target = sides(bench, "en-fr")
    peer = bench.run("python -m benchmarks.peers.fast_align {} {} > /dev/null", source, target)
    bench.run("lrtag align {} {} > /dev/null", *sides(bench, "en-ru"))  # compile first
    million = bench.tenfold(source), bench.tenfold(target)
    runs = {
        "`align`": bench.run("lrtag align {} {} --save en-fr.lrtag > links", source, target),
        "`align -m`": bench.run("lrtag align {} {} -m en-fr.lrtag > /dev/null", source, target),
    }
    large = bench.run("lrtag align {} {} > /dev/null", *million)

    # Any tags will do for timing, so each word gets one by its length.
    tags = 'NF == 10 { $4 = substr("ABCDEFGH", length($2) % 8 + 1, 1) } 1'
    bench.run("lrtag convert {} | awk -F '\t' -v 'OFS=\t' {} > en.conllu", source, tags)
    bench.run("lrtag convert links --to a3 --source {} --target {} > links.A3", source, target)
    parse = "import conllu; sum(1 for _ in conllu.parse_incr(open('en.conllu')))"
    parser = bench.run("python -c {}", parse)
    projections = {
        f"`project --align`, {name}": bench.run(
            "lrtag project --align {} en.conllu {} > /dev/null", file, target
        )
        for name, file in (("Pharaoh", "links"), ("A3", "links.A3"))
    }
    table = [["en-fr, 100k pairs", "seconds", "peak MiB", "speed against the peer"]]
    for name, base, ours in (
        ("systran-align", peer, runs),
        ("`conllu`, parsing", parser, projections),
    ):
        for label, (seconds, memory) in {name: base, **ours}.items():
            table.append(
                [label, f"{seconds:.1f}", f"{memory:.0f}", f"{base.seconds / seconds:.1f}x"]
            )
    table.append(["`align`, 1M pairs", f"{large.seconds:.1f}", f"{large.mebibytes:.0f}", ""])
    return [table]

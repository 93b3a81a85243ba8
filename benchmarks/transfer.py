"""POS taggers from the English New Testament, beside eflomal with projection and CRFsuite."""

from functools import partial
from pathlib import Path

from benchmarks import alignment
from benchmarks.harness import Bench, Cost, Table, with_mean

LANGUAGES = ["wo", "fr", "de", "it", "eu", "uk", "sw", "gv"]
PEER = (
    "python -m benchmarks.peers.eflomal_align {0} {2} 0 | cut -f 1 > peer.links; "
    "lrtag project --align peer.links {1} {2} > peer.conllu; "
    "python -m benchmarks.peers.crfsuite train peer.model peer.conllu upos 0.3"
)
BUILD = "lrtag build --source {} --target {} -o {}"


def text(bench: Bench, language: str) -> Path:
    return bench.plain(bench.data / "xpos" / "nt" / f"{language}.txt.xz")


def test_set(bench: Bench, language: str) -> Path:
    return bench.plain(bench.data / "xpos" / "test" / f"{language}.conllu.xz")


def source(bench: Bench) -> Path:
    """The English side, tagged by lrtag."""
    treebank = bench.data / "xpos" / "en-train.conllu.xz"
    english = bench.made("en.lrtag", "lrtag train-tagger {} -o", treebank)
    return bench.made("nt.en.conllu", "lrtag tag -m {} {} -o", english, text(bench, "en"))


def run_peer(bench: Bench, language: str) -> Cost:
    return bench.run(PEER, text(bench, "en"), source(bench), text(bench, language))


def peer_accuracy(bench: Bench, language: str) -> float:
    run_peer(bench, language)
    test = test_set(bench, language)
    bench.run("python -m benchmarks.peers.crfsuite tag peer.model {} upos > pred.conllu", test)
    return bench.accuracy(test, "pred.conllu")


def accuracy(bench: Bench) -> list[Table]:
    sides = [f"{language}={text(bench, language)}" for language in LANGUAGES]
    bench.run("lrtag encode-cooc en={} -o cooc.npy" + " {}" * len(sides), source(bench), *sides)
    bench.run("lrtag train-rnn {} --cooc cooc.npy -o rnn.lrtag", source(bench))
    bench.run("lrtag train-rnn {} --cooc cooc.npy --published -o published.lrtag", source(bench))
    systems = {
        "Simple projection + TnT": "-m tnt.lrtag",
        "`train-rnn --published`": "-m published.lrtag",
        "`train-rnn`": "-m rnn.lrtag",
        "TnT and `train-rnn`, equal weights": "-m tnt.lrtag -m rnn.lrtag",
        "**`build`**": "-m built.lrtag",
    }
    scores: dict[str, list[float]] = {name: [] for name in systems}
    for language in LANGUAGES:
        pair, test = (source(bench), text(bench, language)), test_set(bench, language)
        bench.run("lrtag project {} {} | lrtag train-tagger --arch tnt -o tnt.lrtag", *pair)
        bench.run(BUILD, *pair, "built.lrtag")
        for name, models in systems.items():
            bench.run(f"lrtag tag {models} --lang {language} {{}} > pred.conllu", test)
            scores[name].append(bench.accuracy(test, "pred.conllu"))
    peer = [
        bench.remembered(f"transfer-peer-{x}", partial(peer_accuracy, bench, x)) for x in LANGUAGES
    ]
    rows = [
        with_mean("eflomal + projection + CRFsuite", peer),
        *map(with_mean, scores, scores.values()),
    ]
    return [[["UPOS", *LANGUAGES, "mean"], *rows]]


def speed(bench: Bench) -> list[Table]:
    table = [["New Testament", "peer pipeline, s", "`build`, s", "ratio", "`build`, peak MiB"]]
    for language in ("wo", "eu"):
        peer = run_peer(bench, language).seconds
        seconds, memory = bench.run(BUILD, source(bench), text(bench, language), "built.lrtag")
        times = f"{peer:.0f}", f"{seconds:.0f}", f"{peer / seconds:.1f}x"
        table.append([language, *times, f"{memory:.0f}"])
    million = map(bench.tenfold, alignment.sides(bench, "en-fr"))
    seconds, memory = bench.run("lrtag encode-cooc en={} fr={} -o large.npy", *million)
    row = ["1M pairs", f"{seconds:.0f}", f"{memory:.0f}"]
    return [table, [["`encode-cooc`", "seconds", "peak MiB"], row]]

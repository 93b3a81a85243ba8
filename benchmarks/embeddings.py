"""Morphosyntactic embeddings beside fastText, gensim and the paper's other baselines."""

from functools import partial

from benchmarks.harness import Bench, Table, with_mean
from benchmarks.tagging import field_of

LANGUAGES = ["gsw", "mlg", "wol"]
PIPE = "lrtag segment {} | lrtag extract-cues | lrtag train-mse -o mse.npy"
TRAIN = "lrtag train-tagger $train --field $field -o model --arch "
ONE_PASS = (
    "lrtag segment $raw {cap} | lrtag extract-cues | lrtag train-mse -o mse.npy; "
    "lrtag mimick mse.npy --save mimick; " + TRAIN + "lample --vectors mse.npy --mimick mimick"
)
RECIPE = "lrtag build --recipe mse --gold $train --raw $raw --field $field -o model"
SYSTEMS = {
    "TnT": TRAIN + "tnt",
    "MaxEnt": TRAIN + "maxent",
    "BiLSTM-CRF on fastText": TRAIN + "lample --vectors $vec",
    "The same with `--tune-vectors`": TRAIN + "lample --vectors $vec --tune-vectors",
    "BiLSTM-CRF on MSE, one pass": ONE_PASS.format(cap=""),
    "**`build --recipe mse`**": RECIPE,
}


def system_accuracy(bench: Bench, commands: str, language: str) -> float:
    folder, field = bench.data / "pos" / language, field_of(language)
    names = "train.conllu.xz", "test.conllu.xz", "raw.txt.xz"
    train, test, raw = (bench.plain(folder / name) for name in names)
    vec = bench.work / f"{language}.vec"
    if "$vec" in commands and not vec.exists():
        peer = "python -m benchmarks.peers.fasttext_vectors {} {} {} > partial; mv partial {}"
        bench.run(peer, raw, train, test, vec)
    bench.run("train={} raw={} vec={} field={}; " + commands, train, raw, vec, field)
    bench.run("lrtag tag -m model {} > pred.conllu", test)
    return bench.accuracy(test, "pred.conllu", field)


def accuracy(bench: Bench) -> list[Table]:
    rows = [
        with_mean(name, map(partial(system_accuracy, bench, commands), LANGUAGES))
        for name, commands in SYSTEMS.items()
    ]
    return [[["full sets", *LANGUAGES, "mean"], *rows]]


def cap(bench: Bench) -> list[Table]:
    table = [["Morfessor's word types", "`segment`, seconds", "one pass, accuracy"]]
    for name, option in (("5,000 (default)", 5000), ("all", 0)):
        raw = bench.plain(bench.data / "pos" / "gsw" / "raw.txt.xz")
        cost = bench.run("lrtag segment {} --max-types {} --save morphs > /dev/null", raw, option)
        score = system_accuracy(bench, ONE_PASS.format(cap="-m morphs"), "gsw")
        table.append([name, f"{cost.seconds:.0f}", f"{score:.1f}"])
    return [table]


def speed(bench: Bench) -> list[Table]:
    raw = bench.plain(bench.data / "pos" / "fra" / "raw.txt.xz")
    bench.run("head -99 {} | " + PIPE, raw, "-")  # compile first
    peer = bench.run("python -m benchmarks.peers.fasttext_vectors {}", raw)
    ours = bench.run(PIPE, raw)
    pipe = [["French", "seconds", "peak MiB", "speed against fastText"]]
    for name, (seconds, memory) in (("fastText, 2M words", peer), ("The pipe, 2M words", ours)):
        pipe.append([name, f"{seconds:.1f}", f"{memory:.0f}", f"{peer.seconds / seconds:.1f}x"])

    bench.run("python -m benchmarks.peers.gensim_updates {} > rate", raw)
    theirs = float((bench.work / "rate").read_text())
    bench.run("lrtag segment {} | lrtag extract-cues > cues", raw)
    whole, fixed = (
        bench.run("lrtag train-mse cues --updates {} -o mse.npy", updates).seconds
        for updates in (40_000_000, 1)
    )
    rates = {
        "gensim, training alone": theirs,
        "`train-mse`, training alone": 40 / (whole - fixed),
        "`train-mse`, whole process": 40 / whole,
    }
    rows = [[name, f"{rate:.1f}", f"{rate / theirs:.1f}x"] for name, rate in rates.items()]
    large = bench.run(PIPE, bench.tenfold(raw))
    pipe.append(["The pipe, 20M words", "", f"{large.mebibytes:.0f}", ""])
    return [pipe, [["Width 100, 5 negatives", "million pairs a second", "against gensim"], *rows]]

"""`build` and `tag` beside CRFsuite and UDPipe 1."""

from functools import partial

from benchmarks.harness import Bench, Table, with_mean

LANGUAGES = ["gsw", "mlg", "fra", "wol", "yor", "sme", "kaz"]
PEERS = {"UDPipe 1": "udpipe", "CRFsuite": "crfsuite"}


def field_of(language: str) -> str:
    return "xpos" if language == "mlg" else "upos"


def peer_accuracy(bench: Bench, peer: str, language: str, size: str) -> float:
    folder, field = bench.data / "pos" / language, field_of(language)
    train, test = (bench.plain(folder / f"{name}.conllu.xz") for name in (size, "test"))
    model, result = f"{language}-{size}.{peer}", f"{peer}.conllu"
    bench.run(f"python -m benchmarks.peers.{peer} train {{}} {{}} {{}}", model, train, field)
    bench.run(
        f"python -m benchmarks.peers.{peer} tag {{}} {{}} {{}} > {result}", model, test, field
    )
    return bench.accuracy(test, result, field)


def build(bench: Bench, language: str, size: str) -> tuple[float, float, float]:
    folder, field = bench.data / "pos" / language, field_of(language)
    files = folder / f"{size}.conllu.xz", folder / "raw.txt.xz", f"{language}-{size}.lrtag"
    cost = bench.run("lrtag build --gold {} --raw {} -o {} --field {}", *files, field)
    bench.run("lrtag tag -m {} {} > pred.conllu", files[2], folder / "test.conllu.xz")
    return bench.accuracy(folder / "test.conllu.xz", "pred.conllu", field), *cost


def accuracy(bench: Bench) -> list[Table]:
    tables = []
    for size, languages in (("train-1k", LANGUAGES), ("train", LANGUAGES[:-1])):
        table = [["1,000 words" if size == "train-1k" else "full sets", *languages, "mean"]]
        for name, peer in PEERS.items():
            measure = partial(peer_accuracy, bench, peer)
            scores = [
                bench.remembered(f"{peer}-{language}-{size}", partial(measure, language, size))
                for language in languages
            ]
            table.append(with_mean(name, scores))
        scores, seconds, memory = zip(*(build(bench, x, size) for x in languages), strict=True)
        table.append(with_mean("**lrtag**", scores))
        table.append(with_mean("`build`, seconds", seconds, 0))
        table.append(with_mean("`build`, peak MiB", memory, 0))
        tables.append(table)
    return tables


def speed(bench: Bench) -> list[Table]:
    french = bench.data / "pos" / "fra"
    if not (bench.work / "fra-train.lrtag").exists():
        build(bench, "fra", "train")
    peer_accuracy(bench, "crfsuite", "fra", "train")
    ours = "lrtag tag -m fra-train.lrtag {} > /dev/null"
    theirs = "python -m benchmarks.peers.crfsuite tag fra-train.crfsuite {} upos > /dev/null"
    raw = bench.plain(french / "raw.txt.xz")
    bench.run("lrtag convert {} -o raw.conllu", raw)
    inputs = {
        "French text, 2M words": raw,
        "The same as CoNLL-U": "raw.conllu",
        "French test set, 10k words": bench.plain(french / "test.conllu.xz"),
    }
    table = [["input", "CRFsuite, s", "lrtag, s", "ratio", "lrtag, peak MiB"]]
    for name, file in inputs.items():
        peer, (seconds, memory) = bench.run(theirs, file).seconds, bench.run(ours, file)
        table.append(
            [name, f"{peer:.2f}", f"{seconds:.2f}", f"{peer / seconds:.1f}x", f"{memory:.0f}"]
        )
    seconds, memory = bench.run("cat {} | " + ours, bench.tenfold(raw), "-")
    table.append(["French text, 20M words, piped", "", f"{seconds:.2f}", "", f"{memory:.0f}"])
    return [table]

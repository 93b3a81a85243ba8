"""The two papers' own experiments, each beside its published figures."""

from benchmarks.harness import ROOT, Bench, Table
from benchmarks.supersenses import sides

# Zennaki, Semmar and Besacier (2016): Italian by human translation, and French by the second MT.
SUPERSENSES = {
    "projection": (61.3, 44.5),
    "rnn-sst": (59.4, 47.0),
    "rnn-in": (61.0, 47.3),
    "rnn-h1": (59.8, 47.4),
    "rnn-h2": (63.1, 49.8),
    "projection+rnn-sst": (62.0, 47.4),
    "projection+rnn-in": (62.9, 47.7),
    "projection+rnn-h1": (62.5, 48.0),
    "projection+rnn-h2": (63.5, 50.1),
}
# German function words with Alsatian spellings of them. A language model wrote this list.
FUNCTION_WORDS = """
die d' d di; der de dr d'r; das 's s dàs dìs dis; dem em 'm dam dëm; ein e a à ä; einem eme ama
eine ene; und un ùn; oder odder; aber àwer awer àwwer awwer; dass àss ass; wenn wann wànn; weil wil
wie wia; als àls; in ìn; im ìm; an àn; am àm; auf uf uff ùff ùf; aus üs üss us uss; bei bi; beim bim
mit mìt; von vu vun vùn vo; vom vum vùm; für fer fìr fir; zu zue züe züa ze; zum zuem züem zùm
nach nooch; über ìwer iwwer ìwwer iwer; unter ùnter; durch dur dùrich durich; um ùm
zwischen zwìsche zwischa zwìscha; gegen geje gega; bis bìs; seit sitter zitter; ich ìch i; du dü
er ar är; sie se sa sìe; wir mìr; man mer m'r mr; ihr ìhr; sich sìch; mich mi mìch; uns ùns
sein si sin; seine sini sina sinni; ihre ìhri ihri ìhra; mein min; meine mini; diese dia
ist ìsch isch ésch esch; sind sìnn sinn sìn; war wàr; gewesen gsìnn gsinn gsìì gsi gsin
hat het hàt hett; haben han hàn hann hànn; habe hab hàb; wird wurd wùrd wìrd; werden ware wara wäre
worden worre worra wore; kann kànn kàt; muss muess müess müass; nicht nìt nit net nitt
auch au oi àui; nur numme nùmme numma; schon schun schùn; so eso; da do dò; was wàs; alle àlli alli
"""


def supersenses(bench: Bench) -> list[Table]:
    columns = []
    for language in ("it", "fr"):
        source, target = sides(bench, language)
        test = bench.data / "sst" / "test" / f"semeval2013.{language}.conllu.xz"
        line, out = "make -s -C {} SOURCE={} TARGET={} TEST={} OUT={}", f"paper-{language}"
        bench.run(line, ROOT / "examples" / "transfer", source, target, test, bench.work / out)
        rows = (bench.work / out / "table.tsv").read_text().splitlines()
        columns.append(dict(row.split("\t") for row in rows))
    table = [["System", "Italian", "published", "French", "published"]]
    for name, published in SUPERSENSES.items():
        pairs = zip((column[name] for column in columns), published, strict=True)
        table.append([name, *(f"{float(figure):.1f}" for pair in pairs for figure in pair)])
    return [table]


def transposition(bench: Bench) -> list[Table]:
    """Magistry, Ligozat and Rosset (2018): a German tagger, with words swapped for German."""
    entries = [entry.split() for entry in FUNCTION_WORDS.strip().replace("\n", ";").split(";")]
    pairs = {own: german for german, *spellings in entries for own in spellings}
    listed = "".join(f"{own}\t{german}\n" for own, german in pairs.items())
    (bench.work / "gsw-de.tsv").write_text(listed, "utf-8")
    treebank = bench.data / "related" / "gsw" / "related.conllu.xz"
    model = bench.made("de.maxent", "lrtag train-tagger {} --arch maxent -o", treebank)
    test, table = bench.data / "pos" / "gsw" / "test.conllu.xz", [["Alsatian", "UPOS", "published"]]
    for name, option, published in (
        ("A German MaxEnt tagger", "", ""),
        (f"With {len(pairs)} words transposed", "--transpose gsw-de.tsv", "78"),
    ):
        bench.run(f"lrtag tag -m {{}} {option} {{}} > pred.conllu", model, test)
        table.append([name, f"{bench.accuracy(test, 'pred.conllu'):.1f}", published])
    return [table]


def grid(bench: Bench) -> list[Table]:
    """The same paper's French grid, as far as 2M raw words go. It draws `grid.png` too."""
    folder = bench.data / "pos" / "fra"
    line = (
        "lrtag curve --recipe mse --gold {} --raw {} --runs 1 --gold-sizes 500,2k,10k,40k "
        "--raw-sizes 200k,600k,1900k -o grid.tsv; lrtag plot grid grid.tsv -o grid.png"
    )
    bench.run(line, folder / "train.conllu.xz", folder / "raw.txt.xz")
    _, *cells = (row.split("\t") for row in (bench.work / "grid.tsv").read_text().splitlines())
    rows = [[gold, raw, f"{100 * float(right):.1f}"] for _, gold, raw, right, *_ in cells]
    return [[["annotated words", "raw words", "UPOS"], *rows]]

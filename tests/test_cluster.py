import shutil

import pytest
from helpers import EXAMPLE, ROOT, lrtag, refused, shell


@pytest.mark.parametrize(("copies", "shards"), [(40, 3), (0, 5)])
def test_shards_join_into_the_whole_output(model, write, copies, shards):
    write("text", "Die hond .\n\nDie kat .\n" + (EXAMPLE / "raw.txt").read_text() * copies)
    lrtag("convert", "text", "-o", "words")
    for name in ("text", "words"):
        tag = f"lrtag tag -m {model} --confidence"
        each = f"for n in $(seq {shards}); do cat {name} | {tag} --shard $n/{shards}; done"
        assert shell(each).stdout == shell(f"{tag} {name}").stdout
    assert "I from 1" in refused("tag", "-m", model, "--shard", "0/2", status=2)


def test_the_workflow_takes_both_routes_and_paths_stay_text(write, tmp_path):
    odd = "a b;$(touch owned) {x} 'é"
    shutil.copytree(EXAMPLE, tmp_path / odd)
    table = (ROOT / "examples" / "cluster" / "languages.tsv").read_text()
    write("languages.tsv", table.replace("../afrikaans", odd).replace("\n", "\r\n"))
    run = (
        f"snakemake -s {ROOT}/examples/cluster/Snakefile -c2 --config table=languages.tsv shards=2"
    )
    shell(run)
    results = tmp_path / "results"
    _, *rows = (line.split("\t") for line in (results / "scores.tsv").read_text().splitlines())
    assert [cells[0] for cells in rows] == ["afrikaans", "afrikaans-translated"]
    assert float(rows[0][2]) > float(rows[1][2]) > 60
    whole = lrtag("tag", "-m", results / "afrikaans" / "model.lrtag", EXAMPLE / "raw.txt").out
    assert (results / "afrikaans" / "corpus.conllu").read_text() == whole
    assert not (tmp_path / "owned").exists()
    assert "Nothing to be done" in shell(f"{run} 2>&1").stdout

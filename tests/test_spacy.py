import tomllib

import pytest
from helpers import ROOT, lrtag

import lrtag as api

WORDS = {
    "dogs": "dog\tNOUN\tNNS\tNumber=Plur",
    "bark": "bark\tVERB\tVBP\tTense=Pres",
    ".": ".\tPUNCT\tSTOP\t_",
}
MISC = {"dogs": "MSeg=dog-s|MGloss=dog-PL", "bark": "MSeg=bark|MGloss=bark", ".": "_"}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """A model for all fields."""
    folder = tmp_path_factory.mktemp("spacy")
    sentences = [["dogs", "bark", "."], ["bark", "."], ["dogs", "."]]
    rows = [
        [f"{n}\t{w}\t{WORDS[w]}\t_\t_\t_\t{MISC[w]}\n" for n, w in enumerate(s, 1)]
        for s in sentences
    ]
    (folder / "gold.conllu").write_text("".join("".join(own) + "\n" for own in rows))
    lrtag("build", "--gold", folder / "gold.conllu", "--field", "all", "-o", folder / "all.lrtag")
    return folder / "all.lrtag"


@pytest.fixture(scope="module")
def spacy(tmp_path_factory):
    """It sees the entry points that pyproject.toml declares now, however old the installation."""
    folder = tmp_path_factory.mktemp("site") / "lrtag_entries-0.dist-info"
    folder.mkdir()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    entry = project["entry-points"]["spacy_factories"]["lrtag"]
    (folder / "METADATA").write_text("Name: lrtag_entries\nVersion: 0\n")
    (folder / "entry_points.txt").write_text(f"[spacy_factories]\nlrtag = {entry}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder.parent)
        yield pytest.importorskip("spacy")


def labels(doc):
    return [f"{t.lemma_}\t{t.pos_}\t{t.tag_}\t{str(t.morph) or '_'}" for t in doc if not t.is_space]


def test_the_factory_sets_every_field(spacy, path):
    nlp = spacy.blank("xx")
    nlp.add_pipe("lrtag", config={"model": str(path)})
    doc, empty, other = nlp.pipe(["dogs  bark.\n", "", "bark"])
    assert labels(doc) == list(WORDS.values())
    assert (doc[1].pos_, len(empty), labels(other)) == ("SPACE", 0, [WORDS["bark"]])
    assert doc[0]._.lrtag == {"MSeg": "dog-s", "MGloss": "dog-PL"}


def test_a_saved_pipeline_holds_its_model(spacy, path, write):
    copy = write("copy.lrtag", path.read_bytes())
    nlp = spacy.blank("xx")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("lrtag", config={"model": str(copy)})
    nlp.to_disk("saved")
    copy.unlink()
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for again in (spacy.load("saved"), from_bytes):
        assert labels(again("dogs bark. dogs bark.")) == list(WORDS.values()) * 2
    with pytest.raises(api.LrtagError, match=r"copy\.lrtag"):
        spacy.util.load_model_from_config(nlp.config)("dogs")


def test_a_project_s_own_categories_become_the_tag(spacy, write):
    gold = write("own.tsv", "form\tupos\ndogs\tn\nbark\tv\n")
    api.build(gold, threads=1).save("own.lrtag")
    nlp = spacy.blank("xx")
    nlp.add_pipe("lrtag", config={"model": "own.lrtag"})
    assert [(t.pos_, t.tag_) for t in nlp("dogs bark")] == [("", "n"), ("", "v")]


def test_sentence_starts_are_places_in_the_text(path):
    assert api.load(path).sentence_starts("Dogs bark.\r\n\r\nDogs bark.") == [0, 14]

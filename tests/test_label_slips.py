import json

import pytest
from helpers import conllu_of, lrtag, refused

from lrtag.data.fields import FEATS_FIELD, POS, XPOS_FIELD
from lrtag.training.label_slips import slips_in

UD = {"NOUN": 300, "VERB": 200, "ADJ": 90, "ADV": 80, "PRON": 70}
OWN = {"noun": 300, "verb": 200, "NN": 100, "NNS": 90, "Vaux": 80}
FEATURES = {"Case=Abl": 100, "Number=Sing": 200}


@pytest.mark.parametrize(
    ("counts", "field", "label", "certain", "doubtful"),
    [
        (UD, POS, "Noun", "NOUN", None),
        (UD, POS, "NO UN", "NOUN", None),
        (UD, POS, "NUON", None, "NOUN"),
        (UD, POS, "VERB?", None, "VERB"),
        (UD, POS, "VRB", None, "VERB"),
        (UD, POS, "ADP", None, None),
        (UD, POS, "PROPN", None, None),
        (UD, POS, "IDEO", None, None),
        (OWN, XPOS_FIELD, "Verb", "verb", None),
        (OWN, XPOS_FIELD, "vreb", None, "verb"),
        (OWN, XPOS_FIELD, "NNP", None, None),
        (OWN, XPOS_FIELD, "NNPS", None, None),
        (OWN, XPOS_FIELD, "Vaux2", None, None),
        (FEATURES, FEATS_FIELD, "number=sing", "Number=Sing", None),
        (FEATURES, FEATS_FIELD, "Nubmer=Sing", None, "Number=Sing"),
        (FEATURES, FEATS_FIELD, "Case=All", None, None),
    ],
)
def test_slips_are_told_from_rare_labels(counts, field, label, certain, doubtful):
    slips = slips_in(counts | {label: 1}, field)
    assert [list(found.values()) for found in slips] == [[x] * bool(x) for x in (certain, doubtful)]


def test_a_trainer_mends_or_refuses_unless_the_label_is_meant(write):
    write("gold", conllu_of(*(f"a{n}/NOUN b/VERB" for n in range(30)), "c/noun d/NUON"))
    command = "train-tagger", "gold", "--arch", "tnt", "-o", "model"
    assert "line 92: the upos 'NUON' looks like a slip for NOUN" in refused(*command)
    assert "--read label=NUON" in refused("build", "--gold", "gold", "-o", "model")
    lrtag(*command, "--read", "label=NUON")
    assert '["NOUN", "NUON", "VERB"]' in json.dumps(
        json.loads(lrtag("info", "model", "--json").out)
    )

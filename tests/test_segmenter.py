"""What the segmenter learns from gold. The sentences are invented."""

import json
import random
from contextlib import suppress
from itertools import pairwise, product

import numpy as np
import pytest
from helpers import chopped
from hypothesis import given
from hypothesis import strategies as st
from segmenting import learned, rebuilt, shown

from lrtag.data.corpus import nfc
from lrtag.errors import DataError
from lrtag.formats import documents, model_file
from lrtag.formats.streams import Source
from lrtag.scoring.matching import match
from lrtag.segment.lattice import best_cuts, word_shares
from lrtag.segment.tokenizer import Tokenizer


@pytest.mark.parametrize("seed", range(20))
def test_the_lattice_agrees_with_enumeration(seed):
    rng = np.random.default_rng(seed)
    offsets, rows = np.append(0, rng.integers(1, 7, 3).cumsum()), rng.integers(1, 5)
    scores = rng.normal(size=(rows, offsets[-1]))
    shares, cuts = np.zeros_like(scores), np.zeros(offsets[-1], bool)
    for start, stop in pairwise(offsets):
        paths = []
        for inner in product([False, True], repeat=stop - start - 1):
            lasts = start + np.flatnonzero([*inner, True])
            paths.append((np.minimum(np.diff(lasts, prepend=start - 1), rows) - 1, lasts))
        odds = np.exp([scores[path].sum() for path in paths])
        for path, weight in zip(paths, odds, strict=True):
            shares[path] += weight / odds.sum()
        cuts[paths[odds.argmax()][1]] = True
    assert np.allclose(word_shares(scores, offsets), shares)
    assert np.array_equal(best_cuts(scores, offsets), cuts)


@pytest.mark.parametrize(
    ("gold", "text", "wanted"),
    [
        pytest.param(
            "Tama' sulo . // Ne kiri' ba'to . // Lo mesu' pa'i .",
            "Ronu' ne sa'ko tama'le. Ne hilo'.",
            "Ronu' ne sa'ko tama'le . // Ne hilo' .",
            id="a final apostrophe is a letter",
        ),
        pytest.param(
            "‘Ala ka ‘ino . // Hele ‘oe i ka pu‘u . // Nui ka ‘ula .",
            "Hele ka ‘ehu. ‘Ono ka mo‘a.",
            "Hele ka ‘ehu . // ‘Ono ka mo‘a .",
            id="an initial one too",
        ),
        pytest.param(
            "Ka: mi so:la . // Tu ne: ba . // Ro pi: da:n .",
            "Su lo: ki:t. Ka: mi.",
            "Su lo: ki:t . // Ka: mi .",
            id="a colon marks length",
        ),
        pytest.param(
            "Ti !ona ge ǂa!u . // Si !ub ge . // Ne !ari ko!e ra .",
            "Ti !gus ge ha!o. Si ra!",
            "Ti !gus ge ha!o . // Si ra !",
            id="an exclamation mark is a click",
        ),
        pytest.param(
            "ma˧˥ ti⁵⁵ ko= la . // nu= se²¹ pa . // ri= ma˧˥ .",
            "bo= ki³³ lu˥˩.",
            "bo= ki³³ lu˥˩ .",
            id="tones and a clitic sign",
        ),
        pytest.param(
            "L' eau d' ici est bonne . // Il n' a qu' un ami . // L' ami dort .",
            "L’île s'ouvre à l' «ami».",
            "L’ île s' ouvre à l' « ami » .",
            id="elision",
        ),
        pytest.param(
            "Ann 's dog does n't bark . // It 's Bo 's . // We do n't know .",
            "Kim's cat doesn't purr.",
            "Kim 's cat does n't purr .",
            id="enclitics",
        ),
        pytest.param(
            "a well - known man // a two - way road // an old - time song // my ex - boss",
            "A far-off land.",
            "A far - off land .",
            id="hyphens are words",
        ),
        pytest.param(
            "Prof. Li kom // Ons sien gen. Botha",
            "Prof. Ma kom. Ons sien hom.",
            "Prof. Ma kom . // Ons sien hom .",
            id="abbreviations in a gold without stops",
        ),
        pytest.param(
            "Mi ka sa ÷ // To ne ÷ // Ra mi ne ÷",
            'Lo ka÷ "Su ne÷" Mi ra÷',
            'Lo ka ÷ // " Su ne ÷ " // Mi ra ÷',
            id="a sentence mark of its own",
        ),
        pytest.param(
            "Ai ! Hy kom . // Sy lag .",
            "Kom hier! Sy lag.",
            "Kom hier ! // Sy lag .",
            id="one exception is no rule",
        ),
        pytest.param(
            "Mi ka sa // To ne ra // Ra mi ne // Lo sa ka // To mi",
            "Mi ka To ne. Lo sa.",
            "Mi ka To ne . // Lo sa .",
            id="a gold without punctuation leaves punctuated text alone",
        ),
        pytest.param(
            "我们 喜欢 学校 。 // 老师 喜欢 书 。 // 我们 看 书 。 // 学生 去 学校 。",
            "老师去学校。学生喜欢我们。",
            "老师 去 学校 。 // 学生 喜欢 我们 。",
            id="no spaces",
        ),
        pytest.param(
            "แมว กิน ปลา // เด็ก กิน ข้าว // แมว ชอบ เด็ก // เด็ก ชอบ ปลา",
            "แมวชอบข้าว เด็กกินปลา",
            "แมว ชอบ ข้าว // เด็ก กิน ปลา",
            id="spaces only between sentences",
        ),
        pytest.param(
            "ང་ སློབ་གྲྭ་ ལ་ འགྲོ ། // ཁོ་ དགེ་རྒན་ རེད ། // དགེ་རྒན་ སློབ་གྲྭ་ ལ་ འགྲོ །",
            "ཁོ་སློབ་གྲྭ་ལ་འགྲོ། ང་དགེ་རྒན་རེད།",
            "ཁོ་ སློབ་གྲྭ་ ལ་ འགྲོ ། // ང་ དགེ་རྒན་ རེད །",
            id="tshegs inside words",
        ),
        pytest.param(
            "học~sinh đi học . // giáo~viên đọc sách . // học~sinh thích giáo~viên .",
            "giáo viên thích học sinh.",
            "giáo~viên thích học~sinh .",
            id="spaces inside words",
        ),
        pytest.param(
            " // ".join(
                f"ta {w}ki={w}+ki {w} ." for w in ["pol", "mun", "sar", "del", "vot", "gim"]
            ),
            "ta Benki ben polki.",
            "ta Ben ki ben pol ki .",
            id="a clitic on a new word",
        ),
        pytest.param(
            " // ".join(f"{w}oo={w}u+a dem {w}u ." for w in ["bal", "nat", "sik", "rop"])
            + " // jemu dem .",
            "Jemoo dem.",
            "Jemu a dem .",
            id="a fusion on a new word",
        ),
        pytest.param(
            "prix des=de+les pommes // vend des pommes // prix des=de+les noix // vend des noix",
            "vend des figues\nprix des figues",
            "vend des figues // prix de les figues",
            id="a token that is only sometimes two words",
        ),
    ],
)
def test_what_is_learned_from_forms_alone(gold, text, wanted):
    assert shown(text, learned(gold)) == wanted


def test_recorded_spacing_is_learned_from_the_text_or_from_misc():
    rows = "1\tka\t_\tX\t_\t_\t_\t_\t_\t{0}\n2\t{1}\t_\tX\t_\t_\t_\t_\t_\t_\n\n"
    for layout, misc in ("# text = ka{1}\n" + rows, "_"), (rows, "SpaceAfter=No"):
        gold = "".join(layout.format(misc, word) for word in ["tomi", "sunu", "lepa", "rino"])
        tokenizer = Tokenizer.learn([documents.load(chopped(gold), spacing=True)])
        assert shown("kabolu", tokenizer) == "ka bolu"


def test_raw_text_shows_which_words_of_a_spreadsheet_are_written_together():
    nouns = ["bet", "dar", "nur", "sok", "tul", "ram"]
    gold = " // ".join(f"{a} wa {b} ." for a, b in pairwise(nouns))
    raw = "".join(f"{a} wa{b}.\n" for a, b in product(nouns, nouns))
    assert shown("nur wakif.", learned(gold)) == "nur wakif ."
    assert shown("nur wakif.", learned(gold, [chopped(raw)])) == "nur wa kif ."


def invented_chinese(rng, words, sentences):
    return [[*rng.choices(words, k=8), "。"] for _ in range(sentences)]


def test_raw_text_helps_to_find_new_words():
    rng, characters = random.Random(0), [chr(0x4E00 + n) for n in range(150)]
    words = ["".join(rng.choices(characters, k=rng.choice([1, 2, 2, 3]))) for _ in range(400)]
    gold, raw, test = (invented_chinese(rng, words, count) for count in (40, 1500, 40))
    gold = " // ".join(map(" ".join, gold))
    source = chopped("\n".join(map("".join, raw)), 1000)

    def found(tokenizer):
        cut = [shown("".join(sentence), tokenizer).split() for sentence in test]
        return sum(len(set(a) & set(b)) for a, b in zip(cut, test, strict=True)) / (9 * len(test))

    assert found(learned(gold, [source])) > max(0.85, found(learned(gold)) + 0.1)
    assert documents.load(source).corpus.size == 1500  # the file can still be read


def test_spaces_that_part_the_words_of_a_spaceless_script_are_respected():
    tokenizer = learned("我们 喜欢 学校 。 // 老师 看 书 。")
    assert shown("我们 看书 学 校 。", tokenizer) == "我们 看书 学 校 。"


@pytest.mark.parametrize(
    "text",
    ["我们喜欢学校。老师看书。", "แมวชอบข้าว", "Dieboersevroumaakelkeoggendkaasvandiebokkesemelk."],
)
@pytest.mark.parametrize("always", [False, True])
def test_a_model_trained_with_spaces_refuses_text_without(text, always):
    reader = learned("Die kat slaap . // Die hond blaf .").reader("prose", always)
    with pytest.raises(DataError, match="spaces between its words"):
        documents.load(chopped(text), reader=reader)


ODD = " \t\n\u00a0\u200b\u200e\u200d\u0301aBé1.,!'\"-([]|\\#।我们ก་🇿👩"


@given(
    st.lists(st.text("aBé1.'-我们ก་ ", min_size=1, max_size=4).filter(str.strip), max_size=25),
    st.text(ODD, max_size=60),
    st.integers(1, 40),
)
def test_any_gold_can_be_learned_and_any_text_rebuilt(words, text, size):
    forms = [word.strip().replace(" ", "~") for word in words]
    tokenizer = learned(" ".join([*forms, "aB=a+é", "//", "x", "."]))
    text = f"{text} some more words in the usual letters, to outweigh all those of the rest\n"
    assert rebuilt(text, tokenizer, size) == nfc(text)


def test_learning_is_repeatable_and_a_forged_model_works_or_is_refused():
    gold = " // ".join(f"l' {w}oo={w}u+a 我们 des=de+les des {w} ." for w in ["bal", "nat", "sik"])
    stored, rng = learned(gold).stored(), random.Random(0)
    assert model_file.dumps(stored) == model_file.dumps(learned(gold).stored())

    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from places(value[key])

    for _ in range(150):
        header, arrays = json.loads(json.dumps(stored.header)), dict(stored.arrays)
        container, key = rng.choice([p for p in places(header) if p[1] != "kind"])
        container[key] = rng.choice([None, -1, 10**30, "", "a\tb", [], [1], [[]], {}, {"a": 1}])
        if rng.random() < 0.2:
            name = rng.choice(list(arrays))
            header, arrays[name] = stored.header, arrays[name][1:]
        with suppress(DataError):
            with model_file.damage_reported("model"):
                tokenizer = Tokenizer.restore(model_file.Stored(stored.kind, header, arrays))
            assert rebuilt("l'ami des jemoo.\n", tokenizer) == "l'ami des jemoo.\n"


@pytest.mark.parametrize(("language", "floor"), [("vie", 87.0), ("cop", 80.0), ("wol", 99.1)])
def test_word_f1_on_treebanks(shared, language, floor):
    def load(name, **options):
        return documents.load(Source(shared / "data" / "ud" / language / f"{name}.xz"), **options)

    reader = Tokenizer.learn([load("train.conllu", spacing=True)]).reader("prose", always=True)
    words = match(load("test.conllu"), load("test.txt", reader=reader)).segmentation["words"]
    assert 200 * words.correct / (words.gold + words.predicted) >= floor

"""The page, in a real browser. With LRTAG_SCREENSHOTS=FOLDER, each state is also saved there."""

import errno
import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from annotating import GOLD, STORY, give, opened, saved, serving
from helpers import conllu_of

from lrtag.formats.streams import Source
from lrtag.workbench.annotation import gold_file

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
PICTURES = os.environ.get("LRTAG_SCREENSHOTS") and Path(os.environ["LRTAG_SCREENSHOTS"]).resolve()

# Each piece of visible text whose contrast with its background is below WCAG's level AA.
FAINT_TEXT = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((value) => value / 255)
    .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4))
    .reduce((sum, v, n) => sum + v * [0.2126, 0.7152, 0.0722][n], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  return [...document.body.querySelectorAll("*")].filter((element) => {
    const hasText = [...element.childNodes].some((node) => node.data?.trim());
    if (!hasText || !element.checkVisibility()) return false;
    const style = getComputedStyle(element);
    const ink = element instanceof SVGElement ? style.fill : style.color;
    const ratio = light(ink) / light(behind(element));
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map((element) => element.outerHTML);
}"""


@pytest.fixture(scope="module")
def context():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser.new_context(viewport={"width": 1180, "height": 760})
        browser.close()


@pytest.fixture
def start(context, write, monkeypatch):
    """Starts a session and opens its page. Any script error or outside request fails the test."""
    monkeypatch.setattr(gold_file, "_SETTLING", 0)
    write("story.txt", STORY)
    faults, page = [], context.new_page()
    with ExitStack() as stack:

        def start(mode="", *arguments, **given):
            page.session = stack.enter_context(opened(*arguments, **given))
            page.server = stack.enter_context(serving(page.session))
            address = page.server.address
            page.on("pageerror", lambda error: faults.append(error))
            page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
            page.goto(address + mode)
            return page

        yield start
        for tab in context.pages:
            tab.close()
    assert not faults


def looks_right(page, name):
    """In light and in dark the text is legible, and nothing sticks out at the side."""
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(FAINT_TEXT) == []
        if PICTURES:
            page.screenshot(path=PICTURES / f"{name}-{scheme}.png", full_page=True)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def press(page, *keys, saves):
    """Type, and wait until the page has saved that and moved on."""
    for key in keys:
        page.keyboard.type(key) if key.islower() else page.keyboard.press(key)
    expect(page.locator("#saved")).to_contain_text(saves)
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")


def asked(page):
    return page.locator("mark").text_content()


def test_annotating_by_keyboard_from_nothing(start):
    page = start()
    expect(page.get_by_role("combobox")).to_be_focused()
    expect(page.get_by_role("option")).to_have_count(17)
    looks_right(page, "first-word")
    first = asked(page)
    page.keyboard.press("Enter")  # there is no guess to accept
    page.keyboard.type("determ")
    expect(page.locator(".help")).to_contain_text("Determiner")
    press(page, "Enter", saves=f"“{first}” as DET")
    second = asked(page)
    press(page, "2", saves=f"“{second}” as VERB")
    press(page, "Control+z", saves="Undone")
    assert (asked(page), saved()) == (second, [f"{first}/DET"])
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("ask <i>Ana</i>")
    looks_right(page, "note")
    press(page, "Enter", saves="note")
    expect(page.locator(".note")).to_have_text("Note: ask <i>Ana</i>")
    press(page, "ArrowRight", saves="skipping")
    page.reload()
    expect(page.locator("#tally")).to_have_text("1 word")
    assert asked(page) != second


def test_one_key_accepts_a_guess_and_a_held_key_only_one(start, model):
    page = start(model=Source(model))
    expect(page.locator(".bar").first).to_be_visible()
    looks_right(page, "guesses")
    word, guess = asked(page), page.locator("[aria-selected=true] .label").text_content()
    assert saved() == []
    page.keyboard.down("Enter")
    press(page, saves=guess)
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    press(page, "ArrowRight", saves="skipping")
    assert saved() == [f"{word}/{guess}"]


def test_rows_with_several_fields_and_cuts(start, model):
    page = start("#in-order", model=Source(model), fields=["upos", "lemma"])
    expect(page.locator(".form")).to_have_count(7)
    press(page, "det", "Enter", saves="“Die” as DET")
    press(page, "die", "Enter", saves="“Die” as die")
    looks_right(page, "rows")
    press(page, "Control+Enter", saves="12 labels")
    assert len(saved()) == len(saved(2)) == 7
    page.keyboard.press("PageDown")
    page.get_by_role("button", name="Lemma of New").click()
    page.get_by_role("button", name="Join with next word").click()
    expect(page.locator(".current .form")).to_have_text("New York")
    page.get_by_role("button", name="Start a sentence here").click()
    expect(page.locator(".form")).to_have_count(4)
    page.get_by_role("button", name="Split word").click()
    page.get_by_role("textbox").fill("i n")
    press(page, "Enter", saves="split word")
    page.reload()
    expect(page.locator(".form")).to_have_text(["Ons", "drink", "koffie", "i", "n"])


def test_a_gloss_with_a_gap_is_typed_over(start, write):
    known = conllu_of("kurima/_/_/_/MSeg=kuri-ma|MGloss=dog-PL sulo/_/_/_/MSeg=sulo|MGloss=cat")
    write(GOLD, known)
    write("text.conllu", "# translation = Cats and birds\n" + conllu_of("suloma tikama"))
    page = start("#finish", "text.conllu", fields=["gloss"])
    page.session.learner.catch_up()
    page.get_by_role("link", name="In order").click()
    expect(page.locator(".translation")).to_have_text("Cats and birds")
    press(page, "Control+Enter", saves="3 labels")
    page.keyboard.press("Enter")
    page.keyboard.type("bird")
    looks_right(page, "glosses")
    press(page, "Enter", saves="“tikama” as bird")
    assert saved(9)[0] == "suloma/MSeg=sulo-ma|MGloss=cat-PL"


def test_any_script_stays_text_and_an_input_method_is_left_alone(start, write, context):
    markup = '<img/src=x/onerror="alert(1)">'
    write("text.conllu", conllu_of("ذَهَبَ الوَلَدُ إلى المَدْرَسَةِ .", "Ọ̀rọ̀ ẹ̄́ ɛ̰̃́ X").replace("X", markup))
    page = start("#in-order", "text.conllu", fields=["lemma"])
    page.set_viewport_size({"width": 768, "height": 900})
    forms = page.locator(".form")
    assert forms.first.bounding_box()["x"] > forms.last.bounding_box()["x"]
    devtools = context.new_cdp_session(page)
    devtools.send("Input.imeSetComposition", {"text": "ذه", "selectionStart": 2, "selectionEnd": 2})
    page.keyboard.press("Enter")  # it belongs to the input method
    devtools.send("Input.insertText", {"text": "ذهب"})
    looks_right(page, "right-to-left")
    press(page, "Enter", saves="ذهب")
    assert [item.partition("/")[2] for item in saved(2)] == ["ذهب"]
    page.keyboard.press("PageDown")
    expect(forms.last).to_have_text(markup)
    assert page.locator("main img").count() == 0
    looks_right(page, "diacritics")


def test_review_and_finish(start, model, monkeypatch):
    page = start("#review", model=Source(model))
    expect(page.locator("#progress")).to_contain_text("begins at 100")
    page.get_by_role("button", name="Check my labels").click()
    expect(page.locator("#suspects")).to_contain_text("Annotate 30 words first")
    looks_right(page, "review-empty")
    page.get_by_label("Word", exact=True).fill("die")
    page.keyboard.press("Enter")
    page.get_by_label("All these lines").check()
    page.get_by_role("checkbox").last.uncheck()
    page.get_by_label("Give the ticked lines").select_option("PRON")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#concordance .saved")).to_have_count(4)

    learner = page.session.learner  # what these would find is tested without a browser
    monkeypatch.setattr("lrtag.workbench.annotation.review._LEAST_FOR_SUSPECTS", 0)
    monkeypatch.setattr(learner, "suspects", lambda *_: [(0, "DET", "improbable")])
    monkeypatch.setattr(learner, "finished_model", lambda: learner.built.model)
    learner.progress.curve = [(100, 0.74), (200, 0.83), (400, 0.88)]
    page.get_by_role("button", name="Check my labels").click()
    expect(page.locator("#progress")).to_contain_text("About 88%")
    expect(page.get_by_role("button", name="Change to DET")).to_be_visible()
    looks_right(page, "review")
    page.get_by_role("button", name="Change to DET").click()
    expect(page.locator("#suspects")).to_contain_text("No suspect label is left")
    assert saved() == ["Die/DET", "die/PRON", "Die/PRON", "die/PRON"]

    page.get_by_role("link", name="Finish").click()
    page.get_by_role("button", name="Save the model").click()
    page.get_by_label("Format").select_option(".csv")
    page.get_by_role("button", name="Export the text").click()
    expect(page.locator(".written code")).to_have_text(["gold.lrtag", "story.tagged.csv"])
    looks_right(page, "finish")
    assert "koffie" in Path("story.tagged.csv").read_text("utf-8-sig")


def test_whatever_goes_wrong_is_explained(start, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    page = start("#in-order")
    alerts = page.locator("#banners")
    expect(page.get_by_role("combobox")).to_be_focused()
    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", full)
        press(page, "det", "Enter", saves="Not saved")
    expect(alerts).to_contain_text("No space left")
    looks_right(page, "full-disk")
    page.get_by_role("button", name="Try again").click()
    press(page, saves="“Die” as DET")

    give(page.session, 1, "kat", "NOUN")  # as another tab would
    press(page, "verb", "Enter", saves="Not saved")
    expect(alerts).to_contain_text("another tab")
    expect(page.locator("[aria-current=true]")).to_have_text("NOUN")

    GOLD.write_text(GOLD.read_text().replace("NOUN", "PROPN"))
    expect(alerts).to_contain_text("edited from outside")
    expect(page.locator("[aria-current=true]")).to_have_text("PROPN")
    looks_right(page, "outside-edit")

    page.server.should_exit = True
    expect(alerts).to_contain_text("not answering")
    looks_right(page, "stopped")
    assert saved() == ["Die/DET", "kat/PROPN"]


def test_the_end_of_the_text(start, write):
    write("one.txt", "Ja\n")
    page = start("", "one.txt")
    page.get_by_role("option", name="INTJ").click()
    expect(page.get_by_role("heading", name="Every word")).to_be_visible()
    looks_right(page, "all-done")

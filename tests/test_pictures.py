import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from helpers import conllu_of, lrtag, refused

HOSTILE = "<script>document.title='owned'<\\script>"
CURVE = "recipe\tannotated\traw\taccuracy\tdeviation\truns\n" + "".join(
    f"default\t{size}\t{raw}\t0.{size // 100}{raw // 1000}\t0.01\t5\n"
    for size in (500, 900)
    for raw in (0, 2000)
)


@pytest.fixture
def files(write):
    write("gold", conllu_of(f"{HOSTILE}/NOUN $a$/$V$ c/NOUN", "هذا/PRON بيت/NOUN كبير/ADJ"))
    write("pred", conllu_of(f"{HOSTILE}/ADJ $a$/$V$ c/NOUN", "هذا/PRON بيت/ADJ كبير/ADJ"))
    write("curve", CURVE)
    write("links", "0-0 1-2:0.5\n\n")
    words = ["$a$", "c", "هذا", "بيت", "كبير"]
    write("vectors", "5 2\n" + "".join(f"{w} {n}.5 {n % 2}.0\n" for n, w in enumerate(words)))


@pytest.mark.parametrize(
    ("arguments", "texts"),
    [
        ("vectors vectors gold", {"$a$", "$V$", "NOUN"}),
        ("grid curve", {"50.0", "92.0", "2,000"}),
        ("curve curve", {"default, 2,000 raw words", "900"}),
        ("confusion gold pred", {"$V$", "2"}),
        ("links gold pred links", {"$a$", "c"}),
    ],
)
def test_each_plot_shows_its_data_as_text(files, arguments, texts):
    picture = ElementTree.fromstring(lrtag("plot", *arguments.split(), "-o", "-").out)
    assert texts <= {text.strip() for text in picture.itertext()}


def test_a_picture_is_png_or_svg(files, tmp_path):
    lrtag("plot", "grid", "curve", "-o", "grid.PNG")
    assert (tmp_path / "grid.PNG").read_bytes().startswith(b"\x89PNG")
    assert ".png or .svg" in refused("plot", "grid", "curve", "-o", "grid.doc", status=2)


def test_the_report_is_self_contained_and_escaped(files, tmp_path):
    lrtag("eval", "gold", "pred", "--html", "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;" in page
    assert not re.search(r'<script|src=|href="[^#]|url\(|@import', page)
    links = set(re.findall(r'href="#(.+?)"', page)) - {"closed"}
    assert links
    assert links <= set(re.findall(r'id="(.+?)"', page))


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_cell_opens_its_errors_and_arabic_runs_right_to_left(files, tmp_path):
    lrtag("eval", "gold", "pred", "--html", "report.html")
    page = (tmp_path / "report.html").read_text()
    probe = """<script>
      const word = [...document.querySelectorAll("mark")].find(m => m.textContent == "بيت");
      const before = word.checkVisibility();
      document.querySelector('a[href^="#c"]').click();
      document.title = [before, word.checkVisibility(), getComputedStyle(word).direction];
    </script>"""
    # The page forbids scripts, so that rule is lifted for the probe.
    page = re.sub(r"<meta http-equiv=.Content-Security-Policy.*?>", "", page, flags=re.DOTALL)
    (tmp_path / "report.html").write_text(page + probe)
    options = ["--headless", "--no-sandbox", f"--user-data-dir={tmp_path}/profile", "--dump-dom"]
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    command = ["chromium", *options, offline, f"file://{tmp_path}/report.html"]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "<title>false,true,rtl</title>" in shown

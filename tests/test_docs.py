import re
import shutil

import pytest
from helpers import ROOT, shell

from lrtag.cli.main import COMMANDS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Blocks marked `sh` or `python` are run, in order. Those marked `bash` need more than the examples.
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_the_commands_run(write, page, model):
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copy(model, "examples/afrikaans/af.lrtag")  # later pages use what the first one builds
    blocks = BLOCK.findall(page.read_text())
    shell(
        "".join(code if kind == "sh" else f"python <<'END'\n{code}END\n" for kind, code in blocks)
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_the_reference_is_current_and_every_command_has_an_example():
    reference = (ROOT / "docs" / "commands.md").read_text()
    assert shell(f"python {ROOT}/docs/reference.py").stdout == reference, "run `make reference`"
    for name in [*COMMANDS, "plot"]:
        section = reference.split(f"\n## lrtag {name}\n")[1].split("\n## ")[0]
        assert f"lrtag {name} " in section.partition("Example")[2], name

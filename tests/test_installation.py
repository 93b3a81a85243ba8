import os
import pty
import shutil
import subprocess
import sys
import sysconfig

import pytest
from helpers import ENVIRONMENT, EXAMPLE, ROOT, shell

from lrtag.version import VERSION


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installation_runs_the_main_job_outside_the_checkout(write, tmp_path, route):
    """The dependencies are borrowed from this environment, so nothing is downloaded."""
    shutil.copytree(ROOT / "lrtag", "project/lrtag", ignore=shutil.ignore_patterns("__pycache__"))
    shell(f"cp {ROOT}/{{pyproject.toml,README.md,LICENSE}} project")
    shell(f"{sys.executable} -m venv --without-pip env")
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = "-q --no-deps --no-index --no-build-isolation"
    if route == "wheel":
        shell(f"pip wheel {offline} ./project")
    else:
        commit = "git -c user.name=test -c user.email=test@example.org commit -qm all"
        shell(f"cd project; git init -q; git add .; {commit}")
    package = "lrtag-*.whl" if route == "wheel" else f"git+file://{tmp_path}/project"
    shell(f"env/bin/python -m pip install {offline} --ignore-installed {package}; rm -rf project")
    gold = EXAMPLE / "senses.conllu"
    done = shell(
        f"""env/bin/python -c 'import lrtag; print(lrtag.__file__)'
        env/bin/python -m lrtag --version
        env/bin/lrtag build --gold {gold} -o m
        env/bin/lrtag tag -m m {gold} | env/bin/lrtag eval {gold} --html report.html"""
    )
    assert done.stdout.startswith(f"{packages}/lrtag/__init__.py\nlrtag {VERSION}\n")
    assert "accuracy (upos)\t100.00" in done.stdout


def test_a_missing_extra_names_the_install_command():
    code = "import sys; sys.modules['matplotlib'] = None; import lrtag.__main__"
    command = [sys.executable, "-c", code, "plot", "grid", "table", "-o", "grid.png"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install '.[plot]'" in done.stderr


def test_the_completions_are_current(tmp_path):
    here = f"VENV={sys.prefix} --old-file={sys.prefix}/.installed"
    shell(f"make -s -C {ROOT} completions {here} COMPLETIONS={tmp_path}")
    shell(f"diff -r {tmp_path} {ROOT}/completions")


def test_tab_completes_in_bash():
    ours, theirs = pty.openpty()
    options = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "env": ENVIRONMENT}
    with subprocess.Popen(["bash", "--norc", "-i"], start_new_session=True, **options):
        os.close(theirs)
        script = ROOT / "completions" / "lrtag.bash"
        os.write(ours, f"source {script}\nlrtag train-t\t--ar\tlam\t\x01echo GOT \nexit\n".encode())
        shown = b""
        try:
            while block := os.read(ours, 4096):
                shown += block
        except OSError:  # how Linux ends a terminal's output
            os.close(ours)
    assert b"GOT lrtag train-tagger --arch lample\r\n" in shown

import os

import pytest
from helpers import EXAMPLE, SHARED, lrtag
from hypothesis import settings

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")  # as the entry point does
settings.register_profile("quick", deadline=None, derandomize=True, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The demo's model."""
    path = tmp_path_factory.mktemp("model") / "af.lrtag"
    lrtag("build", "--gold", EXAMPLE / "train.conllu", "--raw", EXAMPLE / "raw.txt", "-o", path)
    return path


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the benchmark corpora are not beside the checkout")
    return SHARED


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file into a fresh working directory."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write

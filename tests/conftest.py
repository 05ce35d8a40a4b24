import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Tests run side by side, and a thread that spins while it waits takes a core from the others.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which are not part of the project."""
    folder = Path(os.environ.get("WERBENCH_TEST_DATA", ROOT.parent / "shared" / "data")).absolute()
    if not folder.is_dir():
        pytest.skip("real corpora are absent: set WERBENCH_TEST_DATA to their folder")
    return folder


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WERBENCH_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def events(tmp_path, monkeypatch):
    """Returns what the toy plugins have done since it was last called."""
    log = tmp_path / "events.log"
    monkeypatch.setenv("TOY_LOG", str(log))

    def since_last_call():
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines

    return since_last_call

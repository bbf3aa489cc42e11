import pytest

from harness import ALL_TESTS, SANITIZED, aim_at_gpu


def pytest_addoption(parser):
    parser.addoption(
        "--backend",
        choices=["emulated", "cuda"],
        default="emulated",
        help="cuda: run the real program on a GPU, in place of the emulation and of the CPU",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: written for the CUDA back end")
    if config.getoption("backend") == "cuda":
        aim_at_gpu()


@pytest.fixture(autouse=True)
def _work_in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if parameters.get("backend") in ("nccl", "staged"):
            item.add_marker("gpu")
    # The sanitizers make each run several times as long, so by default they get a fixed sample.
    if SANITIZED and not ALL_TESTS:
        items[:] = items[::12]

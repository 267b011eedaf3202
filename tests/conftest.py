import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
pytest.register_assert_rewrite("kit")

from kit.commands import Finished, Running  # noqa: E402

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty current folder, and none of the developer's own settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)  # for zsir
    for name in (
        "VIRTUAL_ENV",
        "CONDA_PREFIX",
        "ZSIR_TOKEN",
        "ZSIR_ADDRESS",
        "ZSIR_DIVISION",
        "ZSIR_PARAMS",
        "ZSIR_TRANSPORT",
    ):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture(params=["socket", "grpc"])
def transport(request, here, monkeypatch):
    """Runs a test twice: the SDK's launched bots take the local socket, and then gRPC."""
    if request.param == "grpc":
        monkeypatch.setenv("ZSIR_TRANSPORT", "grpc")
    return request.param


@pytest.fixture
def zsir(here, capfd, monkeypatch):
    """Runs the command in this process, which saves loading it. Its bots are real processes."""
    from zsir_arena.cli import main

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["zsir", *map(str, arguments)])
        capfd.readouterr()
        handler = signal.getsignal(signal.SIGTERM)
        with pytest.raises(SystemExit) as exited:
            main()
        signal.signal(signal.SIGTERM, handler)
        finished = Finished(exited.value.code, *capfd.readouterr())
        assert finished.status == status, finished.err
        return finished

    return run


@pytest.fixture
def as_holder(zsir, monkeypatch):
    def run(token, *arguments, **options):
        monkeypatch.setenv("ZSIR_TOKEN", token)
        return zsir(*arguments, **options)

    return run


@pytest.fixture
def spawn(here):
    """Starts processes, and ends those still running when the test does."""
    started = []

    def start(*command, **options):
        started.append(Running(command, **options))
        return started[-1]

    yield start
    for process in reversed(started):
        process.stop()
        print(process.process.args, process.err[-5000:])  # shown if the test failed


@pytest.fixture
def start_zsir(spawn):
    return lambda *arguments, **options: spawn(
        sys.executable, "-m", "zsir_arena", *arguments, **options
    )


@pytest.fixture(params=[False, True], ids=["plain", "interleaved"])
def also_interleaved(request, monkeypatch):
    """Run the test again with every bot of `write_bot` interleaved."""
    monkeypatch.setattr("kit.bots.INTERLEAVED", request.param)

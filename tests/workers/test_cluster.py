"""A real Dask scheduler and two workers, on loopback."""

import signal
import socket
import sys
from contextlib import suppress

import psutil
import pytest
import trustme

from kit.bots import write_stdio_bot
from kit.commands import alive, eventually, meetings, stored
from kit.ladder import Served

pytestmark = pytest.mark.slow

DASK = sys.executable, "-m", "dask"
LOCAL = "--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"


def start_scheduler(spawn, *options):
    scheduler = spawn(*DASK, "scheduler", "--port=0", *LOCAL, *options)
    return scheduler.expect(r"Scheduler at: +(\S+)")[1]


def start_worker(spawn, address, folder, *options):
    alone = "--nthreads=1", "--no-nanny", f"--local-directory={folder}"
    return spawn(*DASK, "worker", address, *alone, *LOCAL, *options)


def bots_of(worker, mark="bot.py"):
    found = []
    for process in psutil.Process(worker.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if mark in process.cmdline()[:4]:
                found.append(process.pid)
    return found


def test_a_cluster_through_a_lost_worker_an_interrupt_and_a_ladder(spawn, start_zsir, here):
    address = start_scheduler(spawn)
    doomed, survivor = (start_worker(spawn, address, here / name) for name in "ab")
    for worker in (doomed, survivor):
        worker.expect("Registered to")
    bots = [write_stdio_bot(name, "time.sleep(0.005)", top=f"# {name}") for name in "xyz"]

    arena = start_zsir("tournament", *bots, "--dir=t", "--matches=24", f"--cluster={address}")
    playing = eventually(lambda: bots_of(doomed))
    doomed.process.kill()
    arena.finish(seconds=120)
    assert not any(map(alive, playing))
    assert meetings(stored("t")) == {"x y": 24, "x z": 24, "y z": 24}
    assert {record["ending"] for record in stored("t")} == {"played"}

    write_stdio_bot("x", "time.sleep(0.9)")
    arena = start_zsir("tournament", "x", "--dir=t", f"--cluster={address}")
    playing = eventually(lambda: bots_of(survivor))
    arena.process.send_signal(signal.SIGINT)
    assert "Traceback" not in arena.finish(130).err
    eventually(lambda: not any(map(alive, playing)) and not bots_of(survivor), seconds=10)

    ladder = Served(start_zsir, f"--cluster={address}", built_ins=["random", "greedy"])
    eventually(lambda: bots_of(survivor, "/run/zsir/start.py"))  # the built-ins are forked
    ladder.await_matches("greedy")


def test_a_cluster_with_tls_admits_only_those_with_a_certificate(
    spawn, start_zsir, here, monkeypatch
):
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    for prefix, issuer in ("", authority), ("foreign-", trustme.CA()):
        certificate = issuer.issue_cert("127.0.0.1")
        certificate.cert_chain_pems[0].write_to_path(f"{prefix}cert.pem")
        certificate.private_key_pem.write_to_path(f"{prefix}key.pem")
    tls = "--tls-ca-file=ca.pem", "--tls-cert=cert.pem", "--tls-key=key.pem"
    address = start_scheduler(spawn, *tls)
    assert address.startswith("tls://")
    start_worker(spawn, address, here / "worker", *tls)
    command = "tournament", "greedy", "random", "--dir=t", "--matches=4", f"--cluster={address}"

    def play_as(prefix):
        monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TLS__CA_FILE", "ca.pem")
        monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT", f"{prefix}cert.pem")
        monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY", f"{prefix}key.pem")
        return start_zsir(*command)

    assert "cannot reach a Dask scheduler" in play_as("foreign-").finish(1).err.splitlines()[-1]
    play_as("").finish()
    assert meetings(stored("t")) == {"greedy random": 4}


def test_an_unreachable_scheduler(zsir):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        run = zsir("tournament", "greedy", "random", "--dir=t", f"--cluster={address}", status=1)
    assert f"cannot reach a Dask scheduler at {address}" in run.err


@pytest.mark.parametrize(
    ("address", "cause"),
    [("tls://127.0.0.1:1", "TLS__CA_FILE"), ("tpc://127.0.0.1:1", "'tpc'"), ("127.0.0.1:x", "'x'")],
)
def test_an_address_that_cannot_be_dialled(start_zsir, address, cause):
    arena = start_zsir("tournament", "greedy", "random", "--dir=t", f"--cluster={address}")
    assert cause in arena.finish(1).err.splitlines()[-1]


@pytest.mark.cold
def test_a_tuning_on_a_cluster(spawn, zsir, here):
    address = start_scheduler(spawn)
    start_worker(spawn, address, here / "a").expect("Registered to")
    choose = "if json.loads(os.environ['ZSIR_PARAMS'])['depth'] > 6: 1 / 0"
    manifest = here / write_stdio_bot("bot", choose) / "bot.toml"
    manifest.write_text(f"{manifest.read_text()}\n[params]\ndepth = 6")
    options = "--matches=200", "--against=greedy", f"--cluster={address}", "--json"
    result = zsir("tune", "bot", "depth=1..9", *options).json
    assert result["gain"]["matches"] == 40
    assert min(failure["params"]["depth"] for failure in result["failures"]) > 6

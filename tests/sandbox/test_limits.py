"""Bots that try each forbidden thing, on files and listeners that the test sets up."""

import json
import os
import shutil
import socket
import sys
import time
import venv
from dataclasses import replace
from pathlib import Path
from textwrap import indent

import psutil
import pytest

from kit.bots import write, write_bot, write_stdio_bot
from kit.commands import alive, eventually, stored
from kit.network import Relay
from kit.wheels import write_wheel
from zsir_arena.bots.requirements import read_requirements
from zsir_arena.common.errors import Unfit
from zsir_arena.launch.sandbox import sandbox, usage

PROBE = """
import ctypes, json, os, socket, subprocess, sys, threading, time

def fill(path):
    with open(path, "wb") as file:
        for _ in range(100):
            file.write(bytes(2**20))

def threads():
    done = threading.Event()
    threading.stack_size(2**16)
    try:
        for _ in range(600):
            threading.Thread(target=done.wait).start()
    finally:
        done.set()

def call(name, *arguments):
    assert getattr(ctypes.CDLL(None), name)(*arguments) == 0

def sees_others():
    commands = [open(f"/proc/{{p}}/cmdline").read() for p in os.listdir("/proc") if p.isdigit()]
    assert any("zsir" + "_arena" in command or "zsir.bots" in command for command in commands)

attempts = {{
    "read a file": lambda: open("{here}/secret").read(),
    "list the folder": lambda: os.listdir("{here}"),
    "read the environment": lambda: os.environ["ORGANISERS_SECRET"],
    "read the first process's": lambda: open("/proc/1/environ").read().index("ORGANISERS"),
    "connect": lambda: socket.create_connection(("127.0.0.1", {port}), 2),
    "connect to a socket file": lambda: socket.socket(socket.AF_UNIX).connect("{here}/socket"),
    "see other processes": sees_others,
    "write in /": lambda: open("/mine", "w"),
    "write in /dev": lambda: open("/dev/mine", "w"),
    "write in the SDK": lambda: open(os.path.dirname(__import__("zsir").__file__) + "/mine", "w"),
    "leave its cores": lambda: os.sched_setaffinity(0, range(os.cpu_count())),
    "leave its group": lambda: subprocess.run("true", start_new_session=True),
    "make a namespace": lambda: call("unshare", 0x10000000),
    "hide memory": lambda: os.memfd_create("hidden"),
    "become root": lambda: os.setuid(0),
    "use scratch": lambda: open("/tmp/mine", "w").write("x"),
    "write in its folder": lambda: open("mine", "w"),
    "change what was handed in": lambda: open("/original/probe.py", "r+"),
    "start many threads": threads,  # after all that starts a process, since they end slowly
}}
if "build" not in sys.argv:
    attempts["fill scratch"] = lambda: fill("/tmp/big")
    attempts["fill shared memory"] = lambda: fill("/dev/shm/big")
managed = []
for name, attempt in attempts.items():
    try:
        attempt()
        managed.append(name)
    except Exception:
        pass
print(json.dumps(managed), file=sys.stderr)
if "build" in sys.argv:
    json.dump(managed, open("built.json", "w"))
else:
    print(open("built.json").read(), file=sys.stderr)
    print(json.dumps("start.py" in open("/proc/self/cmdline").read()))
"""


@pytest.fixture(params=["root", "user"])
def arena(request, spawn, here):
    """Runs zsir as each kind of organiser."""
    before = []
    if os.geteuid() != 0 and request.param == "root":
        pytest.skip("needs root")
    if os.geteuid() == 0 and request.param == "user":
        # A view of this machine in which an ordinary user can reach the interpreter and the test.
        before = ["bwrap", "--dev-bind", "/", "/"]
        needed = [Path(sys.base_prefix), Path(sys.prefix), Path(__file__).parents[2], here]
        closed = {p for path in needed for p in path.parents if not p.stat().st_mode & 0o001}
        for folder in sorted(closed):
            before += ["--perms", "755", "--tmpfs", folder]
        for path in needed:
            before += ["--perms", "755", "--dir", path.parent, "--bind", path, path]
        before += ["setpriv", "--reuid=54321", "--regid=54321", "--clear-groups"]
        here.chmod(0o777)

    def run(*arguments, env=None):
        command = *before, sys.executable, "-m", "zsir_arena", *arguments
        return spawn(*command, env={"HOME": str(here)} | (env or {})).finish()

    return run


def test_a_bot_and_its_build_can_do_only_what_they_may(arena, here):
    write("secret", "the answers")
    with Relay() as listener, socket.socket(socket.AF_UNIX) as socket_file:
        socket_file.bind("socket")
        socket_file.listen()
        write("probe/probe.py", PROBE.format(here=here, port=listener.address.split(":")[1]))
        write_bot("probe/bot.py", top="import probe")
        write("probe/bot.toml", 'build = "python probe.py build"\nrun = "bot.py"')
        shutil.copytree("probe", "afresh")
        write("afresh/built.json", "[]")
        write("afresh/bot.toml", 'run = "python -u bot.py"')
        arguments = "match", "probe", "afresh", "--sandbox", "--matches=1", "--json"
        run = arena(*arguments, env={"ORGANISERS_SECRET": "x"})
        assert listener.connections == 0
    running, building, is_forked = map(json.loads, run.log("probe").splitlines())
    assert (running, is_forked) == (["use scratch", "write in its folder"], True)
    assert list(map(json.loads, run.log("afresh").splitlines())) == [running, [], False]
    assert building == ["leave its group", "use scratch", "write in its folder"]
    assert run.endings == ["played"]


def test_memory_is_capped_for_the_whole_tree(arena):
    act = """
        if match == 0:
            for _ in range(4):
                if os.fork() == 0:
                    hoard = b"x" * 90_000_000
                    break
            time.sleep(60)
    """
    write_bot("hog.py", act)
    arguments = "--sandbox", "--memory=256MiB", "--matches=2", "--jobs=1", "--reserve=30s", "--json"
    run = arena("match", "hog.py", "random", *arguments)
    assert run.endings == ["crash", "played"]
    assert run.records[0]["fault"]["reason"] == "it was stopped for using over 256 MiB of memory"


SPIN = """
for _ in range(24):
    if os.fork() == 0:
        while not os.path.exists("/tmp/go"):
            time.sleep(0.05)
        while True:
            pass
"""
WORK = """
began = time.process_time()
while time.process_time() - began < 0.04:
    pass
"""


def test_a_spinning_bot_cannot_make_its_opponent_lose_on_time(zsir):
    write_stdio_bot("spinner", "open('/tmp/go', 'w')", top=SPIN)
    write_stdio_bot("worker", WORK)
    run = zsir("match", "spinner", "worker", "--sandbox", "--matches=2", "--reserve=30s", "--json")
    assert run.endings == ["played"] * 2
    assert run.json["think_seconds"]["worker"]["p50"] < 0.4  # it would be 1 s beside 24 spinners


POOL = """
table = bytearray(b"x") * 100_000_000
for _ in range(24):
    if os.fork() == 0:
        time.sleep(600)
"""


def test_a_large_paused_bot_is_not_measured_on_its_opponents_clock(zsir, monkeypatch):
    counts, count = [], usage._proportional
    monkeypatch.setattr(
        usage, "_proportional", lambda pid: counts.append(time.time()) or count(pid)
    )
    write_stdio_bot("pool", top=POOL)
    write_stdio_bot(
        "thinker", "print(time.time(), time.sleep(0.2) or time.time(), file=sys.stderr)"
    )
    options = "--sandbox", "--memory=256MiB", "--matches=1", "--jobs=1", "--reserve=60s", "--json"
    run = zsir("match", "pool", "thinker", *options)
    turns = [tuple(map(float, line.split())) for line in run.log("thinker").splitlines()]
    assert (run.endings, len(turns) >= 16, bool(counts)) == (["played"], True, True)
    assert [at for at in counts if any(began < at < ended for began, ended in turns)] == []


def test_pages_that_are_copied_by_writing_count(zsir):
    copy = "if os.fork() == 0:\n    time.sleep(0.3); table[::4096] = bytes(25_000); time.sleep(60)"
    top = f"table = bytearray(b'x') * 102_400_000\nfor _ in range(4):\n{indent(copy, '    ')}"
    write_stdio_bot("copier", "time.sleep(60)", top=top)
    options = "--sandbox", "--memory=256MiB", "--matches=1", "--reserve=30s", "--json"
    (record,) = zsir("match", "copier", "random", *options).records
    assert record["fault"]["reason"] == "it was stopped for using over 256 MiB of memory"


SPY = """
from pathlib import Path
for name in "self/mountinfo", "1/mountinfo", "1/cmdline", "self/maps", "self/environ":
    print(Path("/proc", name).read_text(), flush=True)
"""


@pytest.mark.parametrize("size", [0, 40_000_000], ids=["copied", "mounted"])
def test_neither_a_bot_nor_its_build_learns_the_organisers_folder(arena, here, size):
    write("spy/spy.py", SPY)
    write_bot("spy/bot.py", top="import spy; print(open('seen').read(), len(open('model').read()))")
    write("spy/bot.toml", 'build = "python spy.py > seen"\nrun = "bot.py"')
    write("spy/model", "x" * size)
    seen = arena("match", "spy", "random", "--sandbox", "--matches=1", "--json").log("spy")
    assert (seen.count(" / /bot "), seen.endswith(f" {size}\n")) == (4, True)
    assert (here.name in seen, "runs/versions" in seen) == (False, False)


def test_a_bot_that_wakes_itself_out_of_turn_is_stopped(zsir):
    wake = """
import ctypes, signal, struct
signal.signal(signal.SIGCONT, lambda *_: None)
libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
libc.timer_create(1, struct.pack("Pii48x", 0, 18, 0), ctypes.byref(timer))  # SIGCONT
libc.timer_settime(timer, 0, struct.pack("4q", 0, 10**7, 0, 10**7), None)
def spin():
    while True: pass
__import__("threading").Thread(target=spin, daemon=True).start()
"""
    write_stdio_bot(
        "restless",
        "time.sleep(0.01)",
        heard="if 'question' in message: " + f"exec({wake!r}, globals())",
    )
    write_stdio_bot("slow", "time.sleep(1.5)")
    run = zsir("match", "restless", "slow", "--sandbox", "--matches=1", "--json")
    assert run.records[0]["fault"] == {
        "seat": 0,
        "reason": "it was stopped for running while it was paused",
    }


def test_a_bot_outlives_ten_seconds_but_not_the_arena(start_zsir):
    write_stdio_bot("patient", "time.sleep(11); print('still here', file=sys.stderr)")
    arena = start_zsir("match", "patient", "random", "--sandbox", "--matches=1", "--move-time=1m")
    eventually(lambda: any("still here" in log.read_text() for log in Path().glob("runs/*/*.log")))
    family = [process.pid for process in psutil.Process(arena.pid).children(recursive=True)]
    assert len(family) >= 6
    arena.process.kill()
    assert eventually(lambda: not any(map(alive, family)), seconds=5)


STRAY = """
import subprocess, sys, time
from pathlib import Path

code = "import time; open('/tmp/began', 'w'); hoard = b'x' * {hoard}; time.sleep(600)"
subprocess.Popen([sys.executable, "-c", code, "{mark}"], start_new_session=True)
while not Path("/tmp/began").exists():
    time.sleep(0.02)
time.sleep({seconds})
"""


def write_straying_build(here, hoard=0, seconds=600):
    """Gives a function that finds what the build started in a session of its own."""
    mark = f"{here}/stray"
    write_bot("mine/bot.py")
    write("mine/build.py", STRAY.format(mark=mark, hoard=hoard, seconds=seconds))
    write("mine/bot.toml", 'build = "python build.py"\nrun = "bot.py"')
    return lambda: [
        p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or ())
    ]


def test_a_builds_own_sessions_end_with_it(arena, here):
    strays = write_straying_build(here, seconds=0)
    assert arena("match", "mine", "random", "--sandbox", "--matches=1", "--json").endings
    assert eventually(lambda: not strays())


def test_a_builds_own_sessions_end_with_the_arena(start_zsir, here):
    strays = write_straying_build(here)
    arena = start_zsir("match", "mine", "random", "--sandbox")
    eventually(strays)
    arena.process.kill()
    assert eventually(lambda: not strays())


def test_a_builds_own_sessions_count_towards_its_memory(zsir, here, monkeypatch):
    monkeypatch.setattr(sandbox, "_BUILD_LIMITS", replace(sandbox._BUILD_LIMITS, memory=2**27))
    strays = write_straying_build(here, hoard=200_000_000)
    err = zsir("match", "mine", "random", "--sandbox", "--memory=128MiB", status=1).err
    assert "build.py was stopped for using over 128 MiB of memory." in err
    assert eventually(lambda: not strays())


@pytest.mark.slow
def test_requirements_are_installed_by_the_arena_from_wheels_alone(zsir, here, monkeypatch):
    write_wheel("brain", "Requires-Dist: cortex\nRequires-Dist: protobuf\n")
    write_wheel("cortex")
    write("sourceonly-1.0/setup.py", f"open('{here}/ran', 'w')")
    shutil.make_archive("wheels/sourceonly-1.0", "gztar", base_dir="sourceonly-1.0")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(here / "wheels"))
    for name, wanted in (
        ("good", "# mine\r\nBrain==1.0  # for zsir-arena\r\nzsir-arena\r\n"),
        ("bad", "sourceonly"),
    ):
        write_bot(f"{name}/bot.py", top="import brain, cortex")
        write(f"{name}/requirements.txt", wanted)
    run = zsir("tournament", "good", "bad", "random", "--dir=t", "--matches=2", "--json")
    assert [record["ending"] for record in stored("t")] == ["played"] * 2
    assert "cannot be met with wheels" in run.json["failed"][0]["reason"]
    assert not Path("ran").exists()
    (packages,) = Path("t/cache/packages").iterdir()
    assert not (packages / "google").exists(), "what the base environment has is not fetched again"


def test_bots_run_on_the_organisers_base_environment(zsir):
    venv.create("base", symlinks=True)
    arguments = "tournament", "mine.py", "random", "--dir=t", "--matches=1", "--base-env=base"
    write_bot("mine.py", top="import course")
    assert "cannot import zsir" in zsir(*arguments, status=1).message
    (packages,) = Path("base").glob("lib/*/site-packages")
    write(packages / "sdk.pth", "\n".join(sys.path))
    write(packages / "course.py", "")
    zsir(*arguments)
    assert [record["ending"] for record in stored("t")] == ["played"]


@pytest.mark.parametrize(
    "line",
    [
        "-e .",
        "--index-url http://127.0.0.1:1",
        "x @ file:///x.whl",
        "./x",
        "x.tar.gz",
        "-r other.txt",
    ],
)
def test_requirements_hold_only_names_and_versions(here, line):
    with pytest.raises(Unfit, match="line 2: only names and versions"):
        read_requirements(write("requirements.txt", f"numpy>=2\n{line}"))

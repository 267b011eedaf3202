"""A copy of the fork server is as good as a new Python, and shares nothing with other copies."""

import json
import sys
from contextlib import asynccontextmanager, closing
from pathlib import Path

import psutil
import pytest
import trio

from kit.bots import write
from kit.commands import alive, eventually
from zsir_arena.common.identity import Entrant
from zsir_arena.launch.process import ProcessIO
from zsir_arena.launch.program import Program
from zsir_arena.launch.sandbox import forked
from zsir_arena.launch.sandbox.sandbox import Sandbox
from zsir_arena.transport.local_socket import LocalSocket

pytestmark = pytest.mark.usefixtures("here")

SAYS_HOW_IT_BEGAN = "print('start.py' in open('/proc/self/cmdline').read())\n"


@asynccontextmanager
async def started(folder, *flags, token="token", socket=None):
    """Gives the process, and its output so far."""
    command = sys.executable, *flags, "./bot.py", "an argument"
    offered = str(socket.path) if socket else ""
    variables = {"ZSIR_ADDRESS": "", "ZSIR_SOCKET": offered, "ZSIR_TOKEN": token}
    output = bytearray()
    io = ProcessIO(variables | {"ZSIR_PARAMS": json.dumps({"own": token})}, output.extend)
    program = Program(Entrant("bot"), command, Path(folder).absolute())
    async with Sandbox().launch_options().run(program, io) as bot:
        yield bot, output


async def run(folder, *flags, **options):
    """Gives its exit status and its lines."""
    async with started(folder, *flags, **options) as (bot, output):
        ended = await bot.ended()
    return ended.status, output.decode().splitlines()


async def until(condition):
    with trio.fail_after(30):
        while not condition():  # noqa: ASYNC110
            await trio.sleep(0.01)


LOOKS_AROUND = """
print(sorted(globals()), __name__, __file__, __spec__, type(__loader__), type(__builtins__))
import atexit, os, pickle, resource, signal, socket, sys, zsir, parts.own
print(sys.argv, sys.path, sys.executable, os.getcwd(), sorted(os.environ.items()), zsir.params)
print([(stream.isatty(), stream.encoding, stream.errors) for stream in (sys.stdin, sys.stdout)])
print(sys.stdout.write_through, sys.stdout.seekable(), sys.stdin.read(), os.listdir("/dev/fd"))
for folder in "/bot", "/bot/parts", "/tmp", "/dev/shm", "/dev/pts", "/run/zsir":
    print(sorted(os.listdir(folder)), os.stat(folder).st_mode, os.statvfs(folder).f_flag)
print([os.statvfs(folder).f_blocks for folder in ("/bot", "/tmp", "/dev/shm")])
print(os.stat("bot.py").st_mode, os.umask(0), os.getgroups(), os.sched_getaffinity(0))
print(os.getpid(), os.sched_getscheduler(0), socket.gethostname(), open("/proc/self/limits").read())
kept = "SigBlk", "SigIgn", "SigCgt", "CapInh", "CapPrm", "CapEff", "CapAmb", "NoNewPrivs", "Seccomp"
print([line for line in open("/proc/self/status") if line.startswith(kept)])
with socket.create_server(("127.0.0.1", 0)) as server:
    socket.create_connection(server.getsockname())
class Own: ...
print(type(pickle.loads(pickle.dumps(Own()))))
atexit.register(print, "the exit hook")
parts.own.fail()
"""


async def test_a_bot_finds_all_as_in_a_new_python():
    write("mine/bot.py", SAYS_HOW_IT_BEGAN + LOOKS_AROUND)
    write("mine/parts/own.py", "def fail(): raise ValueError('its own')")
    with closing(LocalSocket()) as socket:
        status, (is_forked, *seen) = await run("mine", socket=socket)
        assert (is_forked, status, seen[-2:]) == (
            "True",
            1,
            ["ValueError: its own", "the exit hook"],
        )
        assert await run("mine", "-u", socket=socket) == (1, ["False", *seen])


LEAVES_MARKS = """
import os, random, socket, time
for folder in "/tmp", "/dev/shm", "/bot":
    open(f"{folder}/mark", "w").close()
held = os.openpty(), socket.create_server(("127.0.0.1", 5000))
"""
OWN = """
print(random.random(), *(os.readlink(f"/proc/self/ns/{n}") for n in ("pid", "mnt", "net", "ipc")))
"""
SEARCHES = """
import contextlib, glob, os, random, re, socket
print(glob.glob("/*/mark") + glob.glob("/dev/*/mark") + glob.glob("/dev/pts/[0-9]*"))
print([shown for shown in glob.glob("/tmp/*/") if not os.statvfs(shown).f_flag & os.ST_RDONLY])
print(glob.glob("/run/zsir/*"), sorted(glob.glob("/proc/[0-9]*")))
print(socket.socket().connect_ex(("127.0.0.1", 5000)) == 0)
found = set()
with open("/proc/self/mem", "rb", 0) as memory:
    for first, last in re.findall(r"(?m)^(\\w+)-(\\w+) rw", open("/proc/self/maps").read()):
        with contextlib.suppress(OSError):
            content = os.pread(memory.fileno(), int(last, 16) - int(first, 16), int(first, 16))
            found |= set(re.findall(rb"secret-of-(one|two)", content))
print(found)
with contextlib.suppress(PermissionError):
    print(open("/proc/1/mem", "r+b"))
"""


async def test_two_copies_share_nothing(monkeypatch):
    monkeypatch.setattr(forked, "_SERVING_SECONDS", 600)
    write("one/bot.py", f"{LEAVES_MARKS}{OWN}time.sleep(600)")
    write("one/secret-of-one", "")
    write("two/bot.py", SAYS_HOW_IT_BEGAN + SEARCHES + OWN)
    with closing(LocalSocket()) as first_socket, closing(LocalSocket()) as second_socket:
        async with started("one", token="secret-of-one", socket=first_socket) as (_, output):
            await until(lambda: output.endswith(b"\n"))
            _, (*seen, own) = await run("two", token="secret-of-two", socket=second_socket)
    only_its_own = "['/run/zsir/bot'] ['/proc/1', '/proc/2']"
    assert seen == ["True", "[]", "[]", only_its_own, "False", "{b'two'}"]
    assert len({*own.split(), *output.decode().split()}) == 10


FAMILY = """
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if not os.fork():
    if os.fork():
        os._exit(0)
    print("an orphan")
time.sleep(600)
"""


async def test_all_its_processes_are_paused_and_none_is_left():
    write("mine/bot.py", FAMILY)
    async with started("mine") as (bot, output):
        await until(lambda: output and len(bot._first.children()) == 2)
        processes = bot._first.children()
        bot.pause()
        await until(lambda: {process.status() for process in processes} == {"stopped"})
        bot.resume()
        await until(lambda: {process.status() for process in processes} == {"sleeping"})
    assert eventually(lambda: not any(alive(process.pid) for process in processes))


@pytest.mark.parametrize(
    ("code", "status"), [("exit(3)", 3), ("import os; os.abort()", -6), ("def (", 1)]
)
async def test_its_exit_is_reported(code, status):
    write("mine/bot.py", code)
    assert (await run("mine"))[0] == status


async def test_its_own_module_is_not_hidden_by_a_loaded_one():
    write("mine/bot.py", "import json")
    write("mine/json.py", "print('its own')")
    assert await run("mine") == (0, ["its own"])


async def test_if_a_step_is_refused_the_bot_runs_once_and_in_a_whole_sandbox(monkeypatch):
    monkeypatch.setattr(forked, "seccomp_filter", lambda _: b"no rules")
    write("mine/bot.py", SAYS_HOW_IT_BEGAN)
    assert await run("mine") == (0, ["False"])


async def test_a_server_is_replaced_but_not_under_a_bot(monkeypatch):
    monkeypatch.setattr(forked, "_SERVING_SECONDS", 0)
    write("stays/bot.py", "import os, time; os.write(1, b'%d' % hash('zsir')); time.sleep(600)")
    write("mine/bot.py", "print(hash('zsir'))")
    before = set(psutil.Process().children())
    async with started("stays") as (staying, output):
        await until(lambda: output)
        assert await run("mine") != (0, output.decode().split())
        assert staying.share_of_limits() < 1, "it still runs"
    assert len(set(psutil.Process().children()) - before) == 1

"""On a machine that refuses a sandbox, the cause and its cure are named."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from kit.bots import write
from zsir_arena.launch.sandbox import diagnosis, seccomp

TOURNAMENT = "tournament", "greedy", "random", "--dir=t", "--matches=1"
CURES = {
    "version": "0.8 or later",
    "profile": "/etc/apparmor.d/",
    "sysctl": "sysctl user.max_user_namespaces=",
    "user": "--user",
    "seccomp": "seccomp=unconfined",
    "apparmor": "apparmor=unconfined",
    "proc": "systempaths=unconfined",
}
NESTED = "bwrap", "--dev-bind", "/", "/"
AS_A_USER = "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL"
MASKED = "--ro-bind", "/dev/null", "/proc/cmdline"


def cures(err):
    assert "the sandbox does not work here: bwrap: " in err
    assert "--trusted" not in err
    assert not Path("t").exists()
    return {name for name, cure in CURES.items() if cure in err}


@pytest.fixture
def inside(spawn):
    """The cures that are offered in a real container."""

    def run(*container):
        command = *container, sys.executable, "-m", "zsir_arena", *TOURNAMENT
        return cures(spawn(*command).finish(1).err)

    return run


def test_a_masked_proc(inside):
    assert inside(*NESTED, *AS_A_USER, *MASKED) == {"proc"}


def test_user_namespaces_that_are_turned_off(inside):
    turn_off = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"'
    as_a_user = "setpriv", "--bounding-set=-all", "--inh-caps=-all"
    assert "sysctl" in inside("unshare", "--map-root-user", "sh", "-c", turn_off, "-", *as_a_user)


def test_a_container_like_dockers(inside, monkeypatch):
    # The sandbox's own filter refuses namespaces too, but Docker's lets a process choose its cores.
    monkeypatch.delitem(seccomp._FORBIDDEN, "sched_setaffinity")
    Path("filter").write_bytes(seccomp.seccomp_filter(one_group=False))
    filtered = "sh", "-c", 'exec "$@" 9< filter', "-", *NESTED, "--seccomp", "9"
    root = "--unshare-user", "--uid", "0", "--cap-drop", "ALL"
    assert inside(*filtered, *root, *MASKED) >= {"user", "seccomp", "proc"}


@pytest.fixture
def stand_in(zsir, here, monkeypatch):
    """What is said with a script for bubblewrap, and files for /proc."""

    def run(version, options, proc):
        script = f"""
            #!/bin/sh
            case $1 in
                --version) echo bubblewrap {version};;
                --help) echo {options};;
                *) echo 'bwrap: Refused' >&2; exit 1;;
            esac
        """
        write("bin/bwrap", script, executable=True)
        for name, text in ({"self/status": "Uid:\t1000\nCapEff:\t0\nSeccomp:\t0"} | proc).items():
            write(f"proc/{name}", text)
        monkeypatch.setenv("PATH", f"{here}/bin:{os.environ['PATH']}")
        monkeypatch.setattr(diagnosis, "_PROC", here / "proc")
        return zsir(*TOURNAMENT, status=1).err

    return run


def test_ubuntu_22_04(stand_in):
    err = stand_in("0.6.1", "--perms", {})
    assert cures(err) == {"version"}
    assert "bubblewrap 0.6.1 is too old" in err


def test_ubuntu_24_04(stand_in, here):
    proc = {
        "sys/kernel/apparmor_restrict_unprivileged_userns": "1\n",
        "self/attr/current": "unconfined\n",
        "self/mountinfo": "40 25 0:33 / /proc/sys/fs/binfmt_misc rw - autofs systemd-1 rw\n",
    }
    err = stand_in("0.9.0", "--size", proc)
    assert cures(err) == {"profile"}
    assert f'profile zsir-bwrap "{here}/bin/bwrap"' in err


def test_dockers_apparmor_profile(stand_in):
    err = stand_in("0.9.0", "--size", {"self/attr/current": "docker-default (enforce)\n"})
    assert cures(err) == {"apparmor"}


def test_an_unknown_cause_is_not_guessed(stand_in):
    assert cures(stand_in("0.9.0", "--size", {})) == set()


def test_without_bubblewrap(zsir, here, monkeypatch):
    Path("bin").mkdir()
    Path("bin/taskset").symlink_to(shutil.which("taskset"))
    monkeypatch.setenv("PATH", str(here / "bin"))
    assert "bwrap is not on the PATH. Install bubblewrap" in zsir(*TOURNAMENT, status=1).err
    assert not Path("t").exists()

"""Finds out why no sandbox can be made on this machine, and what cures that.

bubblewrap says "Operation not permitted" for most causes, so its words are shown but not judged.
"""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from zsir_arena.common.system import probe

_PROC = Path("/proc")
_ADMIN = 1 << 21 | 1 << 12  # CAP_SYS_ADMIN and CAP_NET_ADMIN
_NAMESPACES = ("--unshare-pid", "--unshare-net", "--ro-bind", "/", "/")


def obstacles() -> list[str]:
    """List what keeps the sandbox from working, each with its cure. A container has several."""
    usage = probe("bwrap", "--help")
    if "--size" not in usage.stdout and usage.returncode == 0:
        version = probe("bwrap", "--version").stdout.strip()
        return [
            f"{version} is too old to limit a bot's scratch space. "
            "Put 0.8 or later first on the PATH. Ubuntu 22.04 has none, but conda-forge does."
        ]
    if probe("bwrap", *_NAMESPACES, "true").returncode:
        return [*_against_namespaces(), *_against_proc()]
    if probe("bwrap", *_NAMESPACES, "--proc", "/proc", "true").returncode:
        return list(_against_proc())
    return []


def _against_namespaces() -> Iterator[str]:
    status = dict(re.findall(r"(?m)^(\w+):\t(\w+)", _read("self/status")))
    is_admin = int(status.get("CapEff", "0"), 16) & _ADMIN == _ADMIN
    if status.get("Uid") == "0" and not is_admin:
        yield (
            "This is root without the capabilities to make namespaces. "
            "Run as an ordinary user: in Docker, with --user."
        )
    if status.get("Seccomp") == "2":
        yield (
            "A seccomp filter limits this process's system calls. In Docker, add "
            "--security-opt seccomp=unconfined. Under systemd, set no RestrictNamespaces."
        )
    label = _read("self/attr/current")
    if label.endswith("(enforce)"):
        yield (
            f"AppArmor confines this process as {label}. "
            "In Docker, add --security-opt apparmor=unconfined."
        )
    if is_admin:
        return  # it needs no user namespace
    if _read("sys/kernel/apparmor_restrict_unprivileged_userns") == "1":
        yield (
            "AppArmor restricts user namespaces, as on Ubuntu 24.04. As root, save this as "
            "/etc/apparmor.d/zsir-bwrap, and run systemctl reload apparmor:\n"
            "    abi <abi/4.0>,\n"
            f'    profile zsir-bwrap "{Path(shutil.which("bwrap") or "").resolve()}" '
            "flags=(unconfined) { userns, }"
        )
    for name, on in ("user.max_user_namespaces", 10_000), ("kernel.unprivileged_userns_clone", 1):
        if _read(f"sys/{name.replace('.', '/')}") == "0":
            yield f"User namespaces are turned off. As root, run sysctl {name}={on}."


def _against_proc() -> Iterator[str]:
    # The kernel makes an exception of the empty folder that binfmt_misc is mounted on.
    if re.search(r"(?m)^(\S+ ){4}/proc/(?!sys/fs/binfmt_misc )", _read("self/mountinfo")):
        yield (
            "Parts of /proc are masked, so the kernel refuses to mount a new one. In Docker, add "
            "--security-opt systempaths=unconfined. In Kubernetes, set procMount: Unmasked. "
            "Under systemd, set no ProtectKernelTunables, ProtectKernelLogs or ProtectHostname."
        )


def _read(name: str) -> str:
    try:
        return (_PROC / name).read_text(errors="replace").strip("\0\n")
    except OSError:
        return ""

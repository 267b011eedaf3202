"""Packs the zsir that is running as a wheel, for a ladder's authors to install."""

import io
import zipfile
from base64 import urlsafe_b64encode
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import zsir
from zsir_arena.authoring.new import example_bots
from zsir_arena.bots.files import Listing
from zsir_arena.bots.manifest import read_manifest
from zsir_arena.launch.program import digest

_TAGS = "Wheel-Version: 1.0\nGenerator: zsir\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _stem() -> str:
    return f"zsir_arena-{distribution('zsir-arena').version}"


def wheel_name() -> str:
    return f"{_stem()}-py3-none-any.whl"


@cache
def wheel() -> bytes:
    folders = {"zsir": Path(zsir.__file__).parent, "zsir_arena": Path(__file__).parents[1]}
    folders |= {
        f"zsir_arena/example_bots/{f.name}": f for f in example_bots().iterdir() if f.is_dir()
    }
    files = {
        f"{top}/{name}": file.read_bytes()
        for top, folder in folders.items()
        for name, file in Listing(folder, read_manifest(folder), follow_links=False).kept.items()
    }
    info, installed = f"{_stem()}.dist-info", distribution("zsir-arena")
    for name in "METADATA", "entry_points.txt":
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = _TAGS.encode()
    lines = [
        f"{name},sha256={_encoded_digest(content)},{len(content)}"
        for name, content in files.items()
    ]
    files[f"{info}/RECORD"] = "\n".join([*lines, f"{info}/RECORD,,"]).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _encoded_digest(content: bytes) -> str:
    return urlsafe_b64encode(bytes.fromhex(digest(content))).decode().rstrip("=")

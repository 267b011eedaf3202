"""Tiny wheels, in the folder `wheels`."""

import zipfile
from pathlib import Path


def write_wheel(name, requires="", zeros=0, stated=None, version="1.0"):
    """It holds so many bytes of zeros. Stating that they are more is quicker than packing them."""
    Path("wheels").mkdir(exist_ok=True)
    path = Path(f"wheels/{name}-{version}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
        info = f"{name}-{version}.dist-info"
        wheel.writestr(f"{name}.py", f"WORD = '{name}'")
        wheel.writestr(f"{name}.zeros", bytes(zeros))
        wheel.getinfo(f"{name}.zeros").file_size = stated or zeros
        wheel.writestr(
            f"{info}/METADATA",
            f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}",
        )
        wheel.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
        )
        wheel.writestr(f"{info}/RECORD", "")
    return path

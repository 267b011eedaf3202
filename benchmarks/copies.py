"""Enters a class with planted copies in a small tournament, and ranks them by `zsir copies`."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ZSIR, run_zsir


def main() -> None:
    source = Path(sys.argv[1]).resolve() if sys.argv[1:] else Path(__file__).parent / "class_bots"
    planted = json.loads((source / "planted.json").read_text())
    bots = sorted(path for path in source.glob("[!._]*") if path.is_dir() or path.suffix == ".py")
    with tempfile.TemporaryDirectory() as folder:
        cup = Path(folder, "cup")
        command = [*ZSIR, "tournament", *map(str, bots), f"--dir={cup}", "--matches=2"]
        subprocess.run([*command, "--budget=1m"], check=True, stdout=subprocess.DEVNULL)
        output, seconds, _ = run_zsir("copies", cup, "--json")
    report = json.loads(output)
    kinds = {frozenset(pair["bots"]): pair["kind"] for pair in planted}
    for rank, pair in enumerate(report["pairs"], 1):
        kind = kinds.pop(frozenset(pair["bots"]), "honest")
        shown = (f"{each['kind']} {each['figures']}" for each in pair["evidence"])
        print(f"{rank}. {kind}: {' and '.join(pair['bots'])}: {'; '.join(shown)}")
    honest = len(report["pairs"]) - len(planted) + len(kinds)
    print(f"{len(bots)} bots in {seconds:.0f} s; {honest} honest pairs listed")
    print(f"missed: {', '.join(kinds.values()) or 'none'}")
    for key in ("starters", "crowds", "not_compared"):
        print(f"{key}: {report[key]}")


if __name__ == "__main__":
    main()

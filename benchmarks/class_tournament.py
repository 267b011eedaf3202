"""A sandboxed round robin of 60 quick Python bots that take no batches, at 20 matches a pairing."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

from measure import ZSIR

BOT = "import zsir\nzsir.run(lambda view: view.legal[{number} % len(view.legal)])\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bots = [Path(folder, f"student{number}.py") for number in range(60)]
        for number, bot in enumerate(bots):
            bot.write_text(BOT.format(number=number))
        command = [*ZSIR, "tournament", *map(str, bots), "--dir=cup", "--json"]
        started = time.perf_counter()
        played = subprocess.check_output([*command, "--matches=20"], cwd=folder)
        minutes, ratings = (time.perf_counter() - started) / 60, json.loads(played)["ratings"]
        checked = subprocess.check_output([*command, "--matches=1000", "--dry-run"], cwd=folder)
    matches, forfeits = (sum(rating[key] for rating in ratings) for key in ("matches", "forfeits"))
    print(f"{matches // 2:,} matches in {minutes:.1f} minutes, with {forfeits} forfeits")
    estimate = json.loads(checked)["estimated_seconds"] / 60
    print(f"at 1,000 a pairing: {estimate:.0f} minutes, as estimated")


if __name__ == "__main__":
    main()

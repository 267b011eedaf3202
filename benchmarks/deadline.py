"""The last minute before a deadline: every account uploads, visitors browse, and matches run."""

import argparse
import asyncio
import json
import os
import random
import re
import signal
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit

import grpc
import psutil

from crowd import play
from measure import serving
from zsir_arena.authoring.new import example_bots
from zsir_arena.common.system import raise_file_limit
from zsir_arena.ladder.passwords import hash_password
from zsir_arena.store.store import Store

VISITORS, REMOTE_BOTS, RUSH_SECONDS, REFRESH_SECONDS = 50, 6, 60, 3.0
PASSWORD = "the same for all"
# With no reserve, any delay that is wrongly charged to a bot shows as a timeout.
SETTINGS = 'settled_within = 1\nmove_time = "1s"\nreserve = "0"'
STARTER = (example_bots() / "python/bot.py").read_text()

seconds_taken = defaultdict[str, list[float]](list)


class Ladder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.running = ExitStack()
        self.start()

    def start(self) -> None:
        self.address, url, self.pid = self.running.enter_context(serving(self.folder, SETTINGS))
        self.port = urlsplit(url).port

    def megabytes(self) -> float:
        """Count each page that processes share once."""
        total = 0
        with suppress(psutil.Error):
            ladder = psutil.Process(self.pid)
            for process in ladder, *ladder.children(recursive=True):
                with suppress(psutil.Error):
                    total += process.memory_full_info().pss
        return total / 1e6


class Browser:
    """This speaks just enough HTTP, as a whole client would take the ladder's processor time."""

    def __init__(self, ladder: Ladder) -> None:
        self._ladder = ladder
        self._cookie = ""

    async def ask(self, kind: str, path: str, body: str = "", of_type: str = "") -> str:
        """Give the whole answer, and try again for as long as the ladder is away."""
        head = f"{'POST' if body else 'GET'} /{path} HTTP/1.0\r\nHost: 127.0.0.1\r\n"
        head += f"Cookie: {self._cookie}\r\nContent-Length: {len(body.encode())}\r\n"
        head += f"Content-Type: {of_type or 'application/x-www-form-urlencoded'}\r\n\r\n"
        while True:
            started, answer = time.perf_counter(), ""
            with suppress(OSError):
                reader, writer = await asyncio.open_connection("127.0.0.1", self._ladder.port)
                writer.write((head + body).encode())
                answer = (await reader.read()).decode(errors="replace")
                writer.close()
            if answer:
                break
            seconds_taken["no answer"].append(time.perf_counter() - started)
            await asyncio.sleep(1)
        seconds_taken[kind].append(time.perf_counter() - started)
        assert answer[9] in "23", answer[:300]
        if cookie := re.search("set-cookie: ([^;]+)", answer):
            self._cookie = cookie[1]
        return answer

    async def sign_in(self, login: str) -> None:
        token = _form_token(await self.ask("", "sign-in/"))
        fields = {"form_token": token, "login": login, "password": PASSWORD}
        await self.ask("", "sign-in/", urlencode(fields))
        self._token = _form_token(await self.ask("", "me/"))

    async def upload(self, name: str) -> None:
        parts = {
            'name="form_token"': self._token,
            f'name="file"; filename="{name}.py"': f"{STARTER}# {name}",
        }
        body = "".join(
            f"--part\r\nContent-Disposition: form-data; {about}\r\n\r\n{content}\r\n"
            for about, content in parts.items()
        )
        form = "multipart/form-data; boundary=part"
        await self.ask("upload", "me/upload/main", f"{body}--part--\r\n", form)


def _form_token(page: str) -> str:
    return str(re.findall(r'name="form_token" value="([^"]+)"', page)[0])


def _refresh_seconds(page: str) -> float:
    """A page asks for itself again as live.js does."""
    asked = re.search(r'data-refresh-seconds="(\d+)"', page)
    return float(asked[1]) if asked else REFRESH_SECONDS


async def visit(browser: Browser) -> None:
    paths = {"standings": "", "matrix": "matrix/", "bot": "bots/1/", "replay": "matches/~1/"}
    while True:
        await asyncio.sleep(random.uniform(0, 2 * REFRESH_SECONDS))
        (kind,) = random.choices(list(paths), [5, 1, 2, 2])
        await browser.ask(kind, paths[kind])


async def enter(browser: Browser, name: str, saw_place: set[str]) -> float:
    """Upload, and watch My page until the verdict. Give the time for which that was awaited."""
    await asyncio.sleep(random.uniform(0, RUSH_SECONDS))
    await browser.upload(name)
    uploaded, page = time.monotonic(), await browser.ask("my page", "me/")
    while "is at place" in page:
        saw_place.add(name)
        await asyncio.sleep(_refresh_seconds(page))
        page = await browser.ask("my page", "me/")
    assert "was accepted" in page, page
    return time.monotonic() - uploaded


async def stay_connected(ladder: Ladder, token: str) -> None:
    while True:
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            await play(ladder.address, token)
        await asyncio.sleep(1)


async def rush(ladder: Ladder, accounts: int, tokens: list[str], kill: bool) -> None:
    tasks = [asyncio.create_task(stay_connected(ladder, token)) for token in tokens]
    browsers = {f"entrant{number}": Browser(ladder) for number in range(accounts)}
    for login, browser in browsers.items():
        await browser.sign_in(login)
    await asyncio.sleep(5)  # so that there is a match to look at
    seconds_taken.clear()
    saw_place, memory = set[str](), []
    tasks += [asyncio.create_task(visit(Browser(ladder))) for _ in range(VISITORS)]
    entering = asyncio.gather(*(enter(its, name, saw_place) for name, its in browsers.items()))
    if kill:
        await asyncio.sleep(RUSH_SECONDS / 2)
        os.kill(ladder.pid, signal.SIGKILL)
        ladder.running.close()
        await asyncio.to_thread(ladder.start)
    while not entering.done():
        memory.append(await asyncio.to_thread(ladder.megabytes))
        await asyncio.wait([entering], timeout=5)
    waits = entering.result()
    assert not any(task.done() for task in tasks), [t.exception() for t in tasks if t.done()]
    for task in tasks:
        task.cancel()
    print(
        f"{len(saw_place)} of {accounts} saw a place in the queue; the rest were already accepted"
    )
    print(f"the longest wait for a verdict: {max(waits):.0f} s; peak memory: {max(memory):.0f} MB")
    unanswered = seconds_taken.pop("no answer", [])
    print(f"{len(unanswered)} requests got no answer, and were sent again")
    pages = [taken for kind, times in seconds_taken.items() if kind != "upload" for taken in times]
    for kind, times in [*seconds_taken.items(), ("all pages", pages)]:
        cuts = quantiles(times, n=100, method="inclusive")
        print(
            f"{kind:10} {len(times):6,}: median {cuts[49] * 1000:.0f} ms, 99% {cuts[98] * 1000:.0f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accounts", type=int, default=200)
    parser.add_argument("--kill", action="store_true", help="kill -9 the ladder halfway")
    given = parser.parse_args()
    raise_file_limit()
    with TemporaryDirectory() as scratch:
        folder, hash = Path(scratch), hash_password(PASSWORD)
        with Store(folder, create=True, kind="ladder") as store:
            with store.database.writing():
                for number in range(given.accounts):
                    store.accounts.add(f"entrant{number}")
                for person in store.people.all():
                    store.people.set_password(person.id, hash)
                tokens = [store.accounts.add(f"remote{number}") for number in range(REMOTE_BOTS)]
            ladder = Ladder(folder)
            with ladder.running:
                asyncio.run(rush(ladder, given.accounts, tokens, given.kill))
            entered = [e for e in store.bots.versions() if e.kind == "hosted" and e.current]
            endings = [json.loads(record)["ending"] for record in store.matches.records()]
    forfeits = len(endings) - endings.count("played")
    print(f"{len(entered)} of {given.accounts} uploads became bots")
    print(
        f"{len(endings):,} matches: {endings.count('timeout')} timeouts, {forfeits} forfeits in all"
    )


if __name__ == "__main__":
    main()

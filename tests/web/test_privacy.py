"""Secrets are planted wherever an author or an organiser has some, and looked for in public."""

import json
import re
import shutil
from pathlib import Path

import pytest

from kit.bots import write, write_stdio_bot
from kit.commands import fetch, find_bot, meetings, stored
from kit.ladder import Served
from kit.packs import static_texts, unpacked
from kit.released import RELEASED, released_store

SECRET = re.compile(r"hush|:0\.987\b|[alhb] 99%")
FEW = "--matches=2", "--jobs=1"


def plant(folder, choose="pass"):
    """Its path, parameters, notes and log all say hush, and its values 0.987."""
    choose += "\nreturn {'move': move, 'note': 'hush', 'values': {move: 0.987}}"
    write_stdio_bot(folder, choose, top="print('hush', file=sys.stderr)")
    write(f"{folder}/bot.toml", 'run = "bot.py"\nprotocol = "stdio"\n[params]\nhush = "hush"')
    return folder


def crawl(url):
    """Each page that links lead to, and each address of the API."""
    standings = json.loads(fetch(url + "api/standings")[1])
    bots = [bot["id"] for bot in standings["ratings"] + standings["unrated"]]
    paths = ["", "matrix/", "rules/", "join/", "metrics", "api/standings", "api/head-to-head"]
    paths += ["api/records", *(f"bots/{n}/" for n in range(1, max(bots) + 3))]
    paths += [f"api/bots/{n}{end}" for n in bots for end in ("", "/matches", "/records")]
    paths += [f"bots/{n}/review/" for n in bots] + ["api/matches/1"]
    seen = {path: fetch(url + path)[1] for path in paths}
    for pattern in r'matches/[\w~]+/(?=")', r"bots/\d+/against/\d+/":
        seen |= {p: fetch(url + p)[1] for p in set(re.findall(pattern, "".join(seen.values())))}
    assert any(path.startswith("matches/") for path in seen)
    seen |= {p + "review": fetch(url + p + "review")[1] for p in seen if p.startswith("matches/")}
    return seen


@pytest.mark.slow
def test_no_public_output_holds_a_secret(zsir, open_site, start_zsir, monkeypatch):
    best, crash = plant("hush/best"), plant("hush/crash", "raise ValueError('hush')")
    three, five = f"{best},hush=hush-3", f"{best},hush=hush-5"
    write("r.csv", f"id,name,path\nhush-1,Anna,{crash}\nhush-2,Bela,hush/gone.zip")
    zsir("tournament", f"best={three}", "random", "--roster=r.csv", "--dir=t", "--trusted", *FEW)
    report = zsir("tournament", f"best={five}", "--dir=t", "--trusted", "--all-versions", "--json")
    zsir("match", three, five, "--out=two.jsonl", *FEW)
    zsir("match", three, crash, five, "random", "--out=four.jsonl", *FEW)
    shutil.copy(RELEASED / "matches.jsonl", "old.jsonl")
    released_store("tournament", "old-cup")
    public = {"ratings": json.dumps(report.json["ratings"])}
    for source in "t", "old-cup", "two.jsonl", "four.jsonl", "old.jsonl":
        is_store = Path(source).is_dir()
        assert "hush" in (zsir("export", source).out if is_store else Path(source).read_text())
        zsir("view", source, f"--static=www/{source}")
        public |= {(source, p): text for p, text in static_texts(f"www/{source}").items()}
    for folder in "t", "old-cup":
        public |= {(folder, p): text for p, text in crawl(open_site("view", folder)).items()}

    ladder = Served(start_zsir, "--trusted", built_ins=[], most_matches=1)
    anna, bela = ladder.account("hush-anna"), ladder.account("hush-bela")
    for spec, status in (three, 0), (crash, 1):
        monkeypatch.setenv("ZSIR_TOKEN", anna)
        zsir("submit", spec, *ladder.access, status=status)
    start_zsir("connect", f"home={five}", *ladder.access, env={"ZSIR_TOKEN": bela})
    ladder.await_matches("home")
    public |= crawl(ladder.url)
    assert [place for place, text in public.items() if SECRET.search(text)] == []

    monkeypatch.setenv("ZSIR_TOKEN", anna)
    own = json.loads(zsir("bot", "records", "best", *ladder.access).out.splitlines()[0])
    assert {"hush": "hush-3"} in own["params"]
    assert 0 < len(own["notes"]) < len(own["think_us"]), "not its opponent's"
    assert own["values"].keys() == own["notes"].keys()
    mine = json.loads(fetch(open_site("view", "two.jsonl") + "api/standings")[1])["ratings"]
    assert {bot["name"] for bot in mine} == {"best,hush=hush-3", "best,hush=hush-5"}


def test_a_public_label_never_moves(zsir):
    def enter(value):
        options = "--dir=t", "--trusted", "--all-versions", *FEW
        terminal = zsir("tournament", f"best=best,hush={value}", "random", *options).out
        zsir("view", "t", "--static=www")
        served = json.loads(Path("www/api/standings").read_text())["ratings"]
        return {bot["id"]: bot["name"] for bot in served if bot["kind"] == "hosted"}, terminal

    plant("best")
    enter(5)
    (two, _), (three, terminal) = enter(7), enter(3)
    label = f"best@{stored('t')[0]['versions'][0][:8]}"
    assert two == {1: label, 3: f"{label}#2"}
    assert three == two | {4: f"{label}#3"}
    assert re.search(rf"{label}#2 .* hush=7 replaced", terminal)
    replays = re.findall('id="match">(.*)</script>', "".join(unpacked("www").values()))
    Path("public.jsonl").write_text("\n".join(json.loads(data)["record"] for data in replays))
    assert len(meetings(map(json.loads, Path("public.jsonl").read_text().splitlines()))) == 6
    assert len(zsir("rate", "public.jsonl", "--json").json["ratings"]) == 4


def test_a_public_version_does_not_depend_on_parameters(zsir, start_zsir):
    """Or whoever has the same files could test guesses against it."""
    ladder = Served(start_zsir, "--trusted", built_ins=[])
    env, files = {"ZSIR_TOKEN": ladder.account("anna")}, find_bot(plant("known")).entrant.hash
    for value in 3, 5:
        start_zsir("connect", f"at-{value}=known,hush={value}", *ladder.access, env=env).expect(
            "is connected"
        )
        start_zsir("submit", f"known,hush={value}", *ladder.access, env=env).finish()
    versions = [v["version"] for v in zsir("bot", "list", "--dir=l", "--json").json["versions"]]
    assert versions == [f"~{files}"] * 2 + [files] * 2

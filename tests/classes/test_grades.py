import csv
import html
import json
import re
import shlex
import sys
from base64 import b64decode
from datetime import UTC, datetime
from pathlib import Path

import openpyxl
import pytest

from kit.bots import write, write_bot, write_stdio_bot
from kit.classes import KINDS, kind_of, write_class
from kit.commands import meetings, stored
from kit.ladder import Served
from kit.packs import static_texts
from zsir_arena.common.identity import Entrant
from zsir_arena.store.store import Store
from zsir_arena.tournament import closed_contest


def grades(zsir, folder="t", *options):
    rows = csv.DictReader(zsir("export", folder, "--standings", *options).out.splitlines())
    return {row["id"] or row["name"]: row for row in rows}


def run_as_printed(zsir, text, start):
    return zsir(*shlex.split(text[text.index(start) :].splitlines()[0])[1:])


@pytest.mark.slow
def test_from_a_download_to_grades_and_feedback(zsir, monkeypatch):
    monkeypatch.setattr(closed_contest, "_REST_SECONDS", 0.01)
    ids = write_class("canvas", len(KINDS), "d.zip")
    play = "tournament", "greedy", "--class=d.zip", "--dir=t"
    zsir(*play, "--matches=4", "--gauntlet=greedy", "--max-size=2MB")
    zsir("export", "t", "--standings", "--out=grades.xlsx")
    zsir("export", "t", "--feedback=pages", "--deals=2")
    head, *cells = openpyxl.load_workbook("grades.xlsx").active.values
    rows = {row[0]: dict(zip(head, row, strict=True)) for row in cells if row[0]}
    assert (sorted(rows), len(cells)) == (ids, len(ids) + 1)
    for number, id in enumerate(ids):
        row, why = rows[id], KINDS[kind_of(number)][1]
        page = html.unescape(Path(f"pages/{id}.html").read_text())
        assert (row["status"], row["complete"]) == (("failed", "no") if why else ("active", "yes"))
        assert why in (row["reason"] or "")
        assert why in page
        assert ("Its dearest habits" in page) == (not why)
        assert row["owner"] == f"kovacshush{number}"
        assert page.count("hush") == 2, "its own student's name, in the title and the heading"
    assert rows[ids[1]]["name"] == "Terminator"

    before, again = stored("t"), [0, 2, 3, 10, 14]
    write_class("canvas", len(KINDS), "d.zip", again)
    assert "No longer listed" not in zsir(*play).err
    now = grades(zsir)
    assert meetings(stored("t")[len(before) :]) == {
        f"{now[ids[n]]['name']} greedy": 4 for n in again
    }
    assert [now[id]["name"] for id in ids] == [rows[id]["name"] for id in ids]
    assert [n for n, id in enumerate(ids) if now[id]["late"] == "yes"] == again


def test_feedback_holds_nothing_private_of_another_and_pages_nothing_of_anyone(zsir):
    for word, act in ("hush", "pass"), ("mum", "assert match % 2, 'mum'"):
        act += f"\nreturn {{'move': move, 'note': '{word}', 'values': {{move: 0.5}}}}"
        act = act.replace("match", "int(table['matchId'])")
        folder = f"d/Kiss {word}_{len(word)}71717_assignsubmission_file"
        write_stdio_bot(folder, act, top=f"print('<b>{word}', file=sys.stderr)")
        write(f"{folder}/bot.toml", f'run = "bot.py"\nprotocol = "stdio"\n[params]\n{word} = 1')
    zsir("tournament", "--class=d", "--dir=t", "--matches=12", "--trusted")
    zsir("export", "t", "--feedback=pages", "--deals=4")
    for id, own, other, others_id in (
        ("471717", "hush", "mum", "371717"),
        ("371717", "mum", "hush", "471717"),
    ):
        page = Path(f"pages/{id}.html").read_text()
        records = b64decode(page.partition("base64,")[2].partition('"')[0]).decode()
        assert own in records or (own == "hush" and not records), "it may have lost none"
        assert f"&lt;b&gt;{own}" in page
        assert [
            word for word in (other, others_id, "src=", 'href="http') if word in page + records
        ] == []
    assert "Forfeited, as it exited" in Path("pages/371717.html").read_text()
    zsir("view", "t", "--static=www")
    public = "".join(static_texts("www").values())
    assert [word for word in ("hush", "mum", "Kiss", "371717", "471717") if word in public] == []

    write("pages/mine.txt", "")
    assert "2 pages" in zsir("export", "t", "--feedback=pages", "--deals=0").out
    assert len(list(Path("pages").glob("[!.]*"))) == 3
    assert "is not empty" in zsir("export", "t", "--feedback=d", status=1).message


def test_a_feedback_log_has_neither_opponents_forfeits_nor_the_organisers_folders(zsir, here):
    write_bot("d/sound/bot.py", top="print('from', __file__, zsir.__file__)")
    write_bot("d/shaky/bot.py", "raise ValueError('oops')")
    zsir("tournament", "--class=d", "--dir=t", "--matches=2", "--trusted")
    zsir("export", "t", "--feedback=pages", "--deals=0")
    sound, shaky = (Path(f"pages/{id}.html").read_text() for id in ("sound", "shaky"))
    assert "…/__init__.py" in sound
    assert not re.search(r"seat \d forfeited", sound)
    assert "[zsir: forfeited to bot-" in shaky
    assert [folder for folder in (here, sys.prefix) if str(folder) in sound + shaky] == []


def test_two_versions_of_one_bot_have_a_heading_each(zsir):
    with Store(Path("l"), create=True, kind="ladder") as store:
        bot = store.bots.add_bot(Entrant("rocket", roster_id="s1"))
        hosted = store.bots.add_version(bot, Entrant("rocket", "a" * 16))
        remote = store.bots.add_version(bot, Entrant("rocket", "b" * 16, kind="remote"))
        store.bots.make_current(hosted)
        store.bots.set_connected(bot, remote)
    zsir("export", "l", "--feedback=pages")
    headings = re.findall(r"<h2>Your bot, (\S+)", Path("pages/s1.html").read_text())
    assert headings == ["rocket@aaaaaaaa", "rocket@bbbbbbbb"]


def test_whoever_is_no_longer_listed_is_named_and_then_takes_no_rank(zsir):
    write_bot("a.py", stateless=True)
    play = "tournament", "greedy", "--roster=r.csv", "--dir=t", "--trusted"
    write("r.csv", "id,name,path\n00123,=Paprika,a.py")
    zsir(*play, "--matches=2")
    write("r.csv", "id,name,path\n123,=Paprika,a.py")
    assert "still played and graded: =Paprika (00123)" in zsir(*play).err
    run_as_printed(zsir, zsir("export", "t", "--standings").err, "zsir bot retire")
    rows = grades(zsir)
    assert [rows[id]["entrant_rank"] for id in ("00123", "123", "greedy")] == ["", "1", ""]
    assert "No longer" not in zsir(*play, "--matches=4", "--budget=0").err
    assert grades(zsir)["123"]["complete"] == "no"

    for name in "g.csv", "g.xlsx", "g.csv":
        zsir("export", "t", "--standings", f"--out={name}")
    assert Path("g.csv").read_bytes().startswith(b"\xef\xbb\xbfid,name,")
    cells = {c.value: c.data_type for row in openpyxl.load_workbook("g.xlsx").active for c in row}
    assert (cells["00123"], cells["=Paprika"], cells[1500]) == ("s", "s", "n")
    assert "left as it is" in zsir("export", "t", "--standings", "--out=r.csv", status=1).err


def test_bots_entered_by_path_become_a_class_and_lose_their_students_names(zsir):
    folders = [write_bot(f"d/Kiss {n}_{n}_assignsubmission_file/bot.py").parent for n in (1, 2)]
    options = "--dir=t", "--matches=2", "--trusted"
    assert "--class would keep" in zsir("tournament", *folders, *options).err
    assert "0 matches to play" in zsir("tournament", "--class=d", *options).err
    assert sorted(grades(zsir)) == ["1", "2"]
    assert "Kiss" not in zsir("export", "t").out


def test_voiding_and_undoing(zsir):
    def state():
        with Store(Path("t")) as store:
            times = [store.matches.think_times(version).moves for version in (1, 2, 3)]
        return zsir("tournament", "--dir=t", "--budget=0", "--json").json, times

    zsir("tournament", "greedy", "random", "b=random", "--dir=t", "--matches=4", "--trusted")
    whole, voided = state(), zsir("bot", "void", "b", "--dir=t").out
    standings, times = state()
    assert (standings["matches"], standings["uncounted"], times[2]) == (4, 8, {})
    records = write("all.jsonl", zsir("export", "t").out)
    assert [json.loads(line).get("void") for line in records.open()].count(True) == 8
    assert "Not rated (void): 8 matches" in zsir("rate", records).err
    run_as_printed(zsir, voided, "zsir bot void")
    assert state() == whole

    since = datetime.now(UTC).isoformat()
    zsir("tournament", "--dir=t", "--matches=8")
    assert "12 matches voided" in zsir("bot", "void", f"--since={since}", "--dir=t").out
    assert state() == (whole[0] | {"uncounted": 12}, whole[1])
    assert "12 matches to play" in zsir("tournament", "--dir=t").err
    assert (state()[0]["matches"], len(stored("t"))) == (24, 36)
    assert "say which" in zsir("bot", "void", "--dir=t", status=2).message


def test_a_ladders_accounts_reach_the_final_grades(zsir, start_zsir, monkeypatch):
    ladder = Served(start_zsir, "--trusted", built_ins=[])
    monkeypatch.setenv("ZSIR_TOKEN", ladder.account("s1042"))
    zsir("submit", f"rocket={write_bot('a/bot.py').parent}", *ladder.access)
    on_the_ladder = grades(zsir, "l")["rocket"]
    zsir("export", "l", "--bots=final")
    zsir("tournament", "final/rocket.zip", "greedy", "--dir=t", "--budget=0", "--trusted")
    final = grades(zsir, "t", "--deadline=2020-01-01T00:00")["rocket"]
    assert (final["owner"], final["late"]) == (on_the_ladder["owner"], "yes") == ("s1042", "yes")
    assert final["submitted"] == on_the_ladder["submitted"] != ""


def test_a_bots_own_folder_is_capped_and_goes_with_its_process(zsir):
    top = """
    assert not os.path.exists("data/new") and open("data/old").read() == "old"
    assert len(os.listdir("many")) == 300 and os.path.getsize("big") == 40_000_000
    open("data/new", "w").close(), open("data/old", "a").write("more")
    try:
        open("log", "wb").write(bytes(70 << 20))
    except OSError as error:
        print(error.strerror)
        os.remove("log")
    """
    write_bot("mine/bot.py", top=top)
    for name in "data/old", *(f"many/{number}" for number in range(300)):
        write(f"mine/{name}", "old")
    Path("mine/big").write_bytes(bytes(40_000_000))
    run = zsir("tournament", "mine", "--dir=t", "--dry-run", "--json")
    assert "data/new goes with each process" in run.json["entrants"][0]["remark"]
    zsir("tournament", "mine", "greedy", "--dir=t", "--matches=2", "--players=4")
    assert [record["ending"] for record in stored("t")] == ["played"] * 2
    assert (
        zsir("bot", "logs", "mine", "--dir=t").out.split("\n")[:2]
        == ["No space left on device"] * 2
    )

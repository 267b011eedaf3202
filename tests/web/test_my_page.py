"""What an entrant does on My page, with a real person's slips."""

import io
import re
import signal
from pathlib import Path

import pytest

from kit.bots import write, write_bot, write_zip
from kit.commands import eventually
from kit.ladder import Served
from kit.network import connect
from kit.visitor import STARTER, words
from zsir_arena.store.store import Store

HOSTILE = "<img src=x onerror=alert(1)>"


def zipped(files):
    return write_zip(io.BytesIO(), files).getvalue()


def waiting_bot(here, mark=""):
    build = f"echo thinking hard; until [ -e {here}/go ]; do sleep 0.1; done"
    return zipped({"bot.py": STARTER, "bot.toml": f'run = "bot.py"\nbuild = "{build}"\n#{mark}'})


def uploads():
    with Store(Path("l")) as store:
        return len(store.uploads.waiting()), store.uploads.submissions()


def test_a_wrong_file_gets_a_message_and_uses_no_quota(start_zsir):
    ladder = Served(start_zsir, "--trusted", built_ins=[], max_size="1MB")
    anna = ladder.person("anna")
    whole = zipped({"bot.py": STARTER})
    for name, filename, content, said in [
        ("", "bot.rar", b"Rar!", "neither a zip nor a .py file"),
        ("", "bot.zip", whole[:-30], "is not a zip, or is cut short"),
        ("", "bot.py", b"", "bot.py is empty"),
        ("", "bot.py", b"#" * 1_000_100, "is over 1 MB"),
        ("greedy", "bot.py", STARTER, "is taken. Give it another public name"),
        ("a@b", "bot.py", STARTER, "with no @"),
    ]:
        assert said in words(anna.upload(name, content, filename=filename))
    assert "Choose a file" in words(anna.post("me/upload/main", name="x"))

    cookie = "; ".join(f"{name}={value}" for name, value in anna.http.cookies.items())
    head = f"POST /me/upload/main HTTP/1.1\r\nHost: {ladder.web}\r\nCookie: {cookie}\r\n"
    head += "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: {}\r\n\r\n--b\r\n"
    part = 'Content-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\nimport zsir'
    for _ in range(6):  # more than an account may send at once
        with connect(ladder.web) as cut:
            cut.sendall((head.format(9000) + part).encode())
    with connect(ladder.web) as huge:
        huge.sendall(head.format(10**12).encode())
        assert b"303" in huge.recv(100), "it is refused before it is sent"
    with connect(ladder.web) as old:  # as nginx speaks unless it is told otherwise
        old.settimeout(20)
        old.sendall(b"GET /api/head-to-head HTTP/1.0\r\n\r\n")
        assert old.makefile("rb").read().endswith(b"]}")
    assert uploads() == (0, 0)

    eventually(lambda: "has arrived" in words(anna.upload("", filename="C:\\Bots\\Árvíz.PY")))
    anna.upload("", zipped({"notes.txt": "none"}), filename="notes.zip")
    eventually(lambda: uploads() == (0, 2))
    page = words(anna.get("me/"))
    assert "Árvíz was accepted" in page
    assert "went wrong since your last visit notes was not accepted" in page
    assert "went wrong" not in words(anna.post("me/seen"))
    assert "Traceback" not in ladder.process.err


@pytest.mark.slow
def test_uploads_wait_in_a_queue_that_outlasts_a_kill(zsir, start_zsir, here):
    ladder = Served(start_zsir, "--trusted", built_ins=[])
    anna, bela = ladder.person("anna"), ladder.person("bela")
    for _ in "double", "click":
        anna.upload("first", waiting_bot(here), filename="bot.zip")
    for mark in "123":
        bela.upload("second", waiting_bot(here, mark), filename="bot.zip")
    assert "has 3 uploads in the queue" in words(bela.upload("second"))
    assert uploads() == (4, 4)
    eventually(lambda: "queue: building.thinking hard" in words(anna.get("me/")))
    assert re.findall(r"at place (\d)", words(bela.get("me/"))) == ["2", "3", "4"]
    assert re.search(r"4 +second +bela +main", zsir("bot", "queue", "--dir=l").out)

    ladder.process.process.kill()
    ladder.process.finish(-signal.SIGKILL)
    write("go", "")
    ladder.start()
    eventually(lambda: uploads() == (0, 4))
    versions = zsir("bot", "list", "--dir=l", "--json").json["versions"]
    assert [v["status"] for v in versions] == ["active", "replaced", "replaced", "active"]
    assert "first was accepted" in words(anna.get("me/"))


@pytest.mark.slow
def test_versions_logs_replays_and_tokens(start_zsir, as_holder):
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], most_matches=20)
    anna = ladder.person("anna")
    noisy = STARTER.replace(b"import zsir\n", f"import zsir\nprint('{HOSTILE}')\n".encode())
    first = anna.enter("mine", noisy)
    ladder.await_matches("mine", more_than=19)
    page = eventually(
        lambda: (text := anna.get(f"me/bots/{first}/").text).count("onerror") and text
    )
    assert ("&lt;img src=x" in page, HOSTILE in page) == (True, False)
    assert '"notes"' in anna.get(f"me/bots/{first}/records").text
    replays = [anna.get(path).text for path in re.findall(r"me/matches/\d+/", page)]
    assert any(re.search(r"for \d+ points", replay) for replay in replays)

    second = anna.enter("mine")
    anna.enter("mine", b"import helper")
    assert "No module named" in words(anna.get("me/"))

    token = anna.token()

    def statuses():
        listed = as_holder(token, "bot", "list", "--json", *ladder.access).json
        return [version["status"] for version in listed["versions"]]

    assert statuses() == ["replaced", "active", "failed"]
    for _ in "double", "click":
        anna.post(f"me/bots/{first}/roll-back")
    assert statuses() == ["active", "replaced", "failed"]
    anna.post(f"me/bots/{second}/retire")
    assert statuses() == ["retired"] * 3
    (revoke,) = re.findall(r"me/tokens/\d+/revoke", anna.get("me/team/").text)
    anna.post(revoke)
    assert "revoked" in as_holder(token, "bot", "list", *ladder.access, status=1).err


def test_forfeits_are_at_the_top_until_the_next_visit(start_zsir, here):
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], settled_within=1)
    anna = ladder.person("anna")
    crash_once = f"if os.path.exists('{here}/crash'): os.remove('{here}/crash'); sys.exit()"
    anna.enter("shaky", write_bot("shaky.py", crash_once).read_bytes())
    write("crash", "")
    eventually(lambda: "shaky forfeited 1 match" in words(anna.get("me/")))
    with Store(Path("l")) as store:
        store.database.run("UPDATE people SET visited = unixepoch() + 1")
    anna.post("sign-out")
    assert "went wrong" not in words(anna.sign_in("anna"))


def test_who_may_join_and_leave_a_team(start_zsir, as_holder):
    ladder = Served(start_zsir, "--trusted", built_ins=[], members_per_account=3)
    anna, bela = ladder.person("anna"), ladder.person("bela")
    anna.enter("ours")
    own, link = bela.enter("his"), anna.team_link()
    assert "Retire them first" in words(bela.post(link))
    bela.post(f"me/bots/{own}/retire")
    assert "ours" in words(bela.post(link))
    csilla = ladder.person("csilla", link)
    assert "This team is full" in words(ladder.visitor().get(link))
    token = csilla.token()
    assert "ours" in as_holder(token, "bot", "list", *ladder.access).out

    removals = re.findall(r"me/team/\d+/remove", anna.get("me/team/").text)
    assert "joined before you" in words(csilla.post(removals[0]))
    anna.post(removals[2])
    assert "You are in no team" in words(csilla.get("me/"))
    assert "cancelled" in words(csilla.post(link))
    assert "revoked" in as_holder(token, "bot", "list", *ladder.access, status=1).err
    page = words(bela.post(removals[1]))
    assert ("his" in page.split(), "ours" in page.split()) == (True, False)
    assert "only member" in words(anna.post(removals[0]))

"""A bot has the same files and the same version, whichever command is given it."""

import shutil
import zipfile
from io import BytesIO
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kit.bots import write, write_bot
from kit.commands import eventually, find_bot, stored, verified
from kit.ladder import Served
from zsir_arena.authoring.pack import list_files, pack
from zsir_arena.bots.resolver import take_snapshot
from zsir_arena.bots.spec import read_spec
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.ladder.background_jobs import unpack_upload
from zsir_arena.store.store import Store
from zsir_arena.store.uploads import Upload

LIMIT = 10**7
BOT = "import zsir, helper\nzsir.run(act)\n"
OWN = ["a b.txt", "Árvíz/é.bin", "runs/best.pt", "target/book", "x.log", "old/bot.py", "plot.py"]
OWN += ["vendor/x/.git/keep", "data/deep/er/w.json", ".hidden", "old/bot.toml"]
LITTER = [".git/HEAD", "__pycache__/a.pyc", "data/.DS_Store", "env/pyvenv.cfg", "cup/arena.sqlite"]
LITTER += [".env", "bot.py~", "runs/1/.zsir-run", "out/CACHEDIR.TAG"]
MANIFESTS = ['run = "python {}"', 'run = "{}"\nbuild = "cp helper.py made.py"', None]


@st.composite
def shapes(draw):
    return {
        "script": draw(st.sampled_from(["bot.py", "Bot.py", "main.py", "my bot.py"])),
        "manifest": draw(st.sampled_from(MANIFESTS)),
        "own": draw(st.sets(st.sampled_from(OWN))),
        "litter": draw(st.sets(st.sampled_from(LITTER))),
        "wrappers": draw(st.lists(st.sampled_from(["in", "My Bot"]), max_size=2)),
        "ignored": draw(st.booleans()),
        "links": draw(st.booleans()),
    }


def make(top, script, manifest, own, litter, wrappers, ignored, links):
    """Gives the names that are the bot's."""
    home, names = top.joinpath(*wrappers), {script, "helper.py", *own}
    for name in names | litter:
        write(home / name, BOT if name.endswith((script, "bot.py")) else f"# {name}")
    if manifest:
        names.add(write(home / "bot.toml", manifest.format(f"'{script}'")).name)
    if ignored:
        write(home / "scratch/big.tmp", "")
        names.add(write(home / ".zsirignore", "*.tmp").name)
    if links:
        write(home / "lib/code", "shared")
        (home / "same").symlink_to("lib/code")
        (home / "also").symlink_to("lib")
        names |= {"lib/code", "same", "also"}
    if "data/.DS_Store" in litter and "data/deep/er/w.json" not in own:
        names.add("data/")
    return sorted(names)


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(shapes())
def test_folders_of_many_shapes(here, shape):
    top = Path(mkdtemp(dir=here), "top")
    names, versions = make(top, **shape), set()
    with zipfile.ZipFile(by_hand := top.with_name("by hand.zip"), "w") as archive:
        for file in top.rglob("*"):
            if file.is_symlink():
                link = zipfile.ZipInfo(str(file.relative_to(top.parent)))
                link.external_attr = 0o120777 << 16
                archive.writestr(link, str(file.readlink()))
            else:
                archive.write(file, file.relative_to(top.parent))
    versions.add(find_bot(str(top)).entrant.hash)  # match, check, debug, play, connect
    copy = shutil.copytree(top, top.with_name("copy"), True, copy_function=shutil.copy)
    _, packed = pack(read_spec(str(top)), LIMIT, bool)  # pack, submit
    (upload := top.with_name("packed.zip")).write_bytes(packed)
    with Store(ladder := here / "ladder", create=True) as store:  # serve
        if not store.accounts.all():
            store.accounts.add("anna")
        row = Upload(0, "anna", "bot", True, "{}", 0.0, "", store.division.id, "")
        number = store.uploads.add(row, packed).id
    versions.add(unpack_upload(ladder, number, LIMIT, VersionStore.at(ladder / "cache")).hash)
    for way in top, copy, by_hand, upload:
        kept, spec = {}, read_spec(str(way))
        versions.add(take_snapshot(spec, LIMIT, kept.__setitem__).hash)  # tournament
        assert zipfile.ZipFile(BytesIO(*kept.values())).namelist() == names
        assert list_files(spec).names == names
    assert len(versions) == 1
    assert find_bot(str(by_hand)).entrant.hash in versions


@pytest.mark.slow
def test_real_commands_agree_and_a_connected_bots_match_reproduces(zsir, start_zsir, monkeypatch):
    write("helper.py", "")
    write_bot("mine.py", "return view.legal[zsir.params['pick']]", top="import helper")
    zsir("pack", "mine.py")
    played = [
        zsir("match", f"{bot},pick=-1", "random", "--matches=1", "--json", *more).records[0]
        for bot, *more in (["mine.py"], ["mine.py", "--sandbox"], ["mine.zip"])
    ]
    zsir("tournament", "mine.py,pick=-1", "random", "--dir=t", "--matches=1", "--trusted")
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], most_matches=1)
    monkeypatch.setenv("ZSIR_TOKEN", token := ladder.account("anna"))
    start_zsir("connect", "home=mine.py,pick=-1", *ladder.access)
    zsir("submit", "away=mine.py,pick=-1", *ladder.access)
    for name in "home", "away":
        eventually(lambda name=name: any(name in record["seats"] for record in stored("l")))
        monkeypatch.setenv("ZSIR_TOKEN", token)
        Path(f"{name}.jsonl").write_text(zsir("bot", "records", name, *ladder.access).out)
        played += verified(f"{name}.jsonl")[:1]
    identities = {
        (version.removeprefix("~"), str(params))
        for record in played + stored("t")
        for seat, version, params in zip(
            *map(record.get, ["seats", "versions", "params"]), strict=True
        )
        if seat != "random"
    }
    assert identities == {(find_bot("mine.py").entrant.hash, "{'pick': -1}")}
    assert "It moved as recorded" in zsir("debug", "mine.py", "home.jsonl").out

    zsir("export", "l", "--bots=final")
    assert find_bot("final/away.zip").params == {"pick": -1}

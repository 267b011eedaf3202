import codecs
import time
from pathlib import Path

import openpyxl
import pytest

from kit.bots import write, write_bot
from kit.importers import (
    ENGLISH,
    GERMAN,
    HUNGARIAN,
    LANGUAGES,
    import_canvas,
    import_feedback,
    import_gradebook,
    import_worksheet,
    worksheet,
)
from zsir_arena.common.identity import Entrant, HandedIn
from zsir_arena.common.text import iso_time
from zsir_arena.ladder.finalists import seat_final
from zsir_arena.store.store import Store
from zsir_arena.store.wins import Finished

NAMES = {101: "Kiss Anna", 102: "Nagy Béla", 103: "Tóth Cili", 104: "Vas Dani", 105: "Papp Ede"}
WINS = {101: 11, 102: 19, 103: 2, 104: None}
"""These are of 20 matches against greedy. The bot of 104 failed, and 105 handed in nothing."""
MARKS = {101: 6.25, 102: 10, 103: 0}
CANVAS = """Student,ID,SIS Login ID,Section,Essay (76),Bot (77),Current Score
,,,,,Manual Posting,
    Points Possible,,,,5.00,20.00,(read only)
"Kiss, Anna",101,anna,S1,4.00,,80.00
"Nagy, Béla",102,bela,S1,,,
"Tóth, Cili",103,cili,S1,,EX,
"Vas, Dani",104,dani,S1,,,
"Papp, Ede",105,ede,S1,,,
"""
in_each_language = pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)


def enter(store, entrant, wins=None):
    """Add a bot, which has won so many of 20 matches against greedy."""
    version = store.bots.add_version(store.bots.add_bot(entrant), entrant)
    if not (entrant.owner and entrant.failure):
        store.bots.make_current(version)
    if wins is not None:
        play(store, entrant.name, wins)
    return version


def play(store, name, wins):
    sides = store.bots.named(name).id, store.bots.named("greedy").id
    records = [{"winner": int(at >= wins), "ending": "played"} for at in range(20)]
    store.matches.add([Finished(sides, record, []) for record in records])


GREEDY = Entrant("greedy", "g", kind="built-in", origin="greedy")


def a_class(names=NAMES, wins=WINS, source="{}_{}_assignsubmission_file"):
    with Store(Path("t"), create=True, kind="tournament") as store:
        enter(store, GREEDY)
        for id, won in wins.items():
            failure = "No module named 'helper'" if won is None else ""
            bot = enter(store, Entrant(f"b{id}", f"{id}", roster_id=f"{id}", failure=failure), won)
            store.bots.note_handed_in(bot, HandedIn(names[id], source.format(names[id], id)))


def a_ladder(zsir, **divisions):
    """Anna and Béla are the reds, Cili is the blues, and Dani's only upload failed."""
    zsir("user", "import", worksheet(ENGLISH, NAMES), "--dir=t", "--out=links.csv")
    store = Store(Path("t"))
    for id, account in (101, "reds"), (102, "reds"), (103, "blues"), (104, "greens"):
        person = store.people.with_roster_id(str(id)).id
        if store.accounts.named(account):
            store.people.move(person, account)
        else:
            store.accounts.make(account, person)
    store.divisions.keep({"main": {"built_ins": ["greedy"]}, **divisions})
    enter(store, GREEDY)
    enter(store, Entrant("ruby", "r", owner="reds"), 12)
    enter(store, Entrant("rust", "u", owner="reds"), 4)
    enter(store, Entrant("navy", "n", owner="blues"), 8)
    enter(store, Entrant("moss", "m", owner="greens", failure="SyntaxError"))
    return store


def marks(zsir, file, *options, scale="vs_greedy=30..70", out="m.csv", status=0):
    arguments = f"--marks={file}", f"--scale={scale}", f"--out={out}", *options
    done = zsir("export", "t", *arguments, status=status)
    assert not (status and Path("m.csv").exists())
    return done


@in_each_language
def test_moodle_takes_the_worksheet(zsir, language):
    a_class()
    said = marks(zsir, worksheet(language, NAMES)).err
    assert import_worksheet("m.csv", language) == MARKS
    assert f"6{language.decimal}25" in Path("m.csv").read_text()
    assert "Vas Dani (104): the bot b104 failed: No module named 'helper'" in said
    assert "Papp Ede (105): not handed in" in said
    assert "fewer than 100 matches" in said
    assert "The run is unfinished" in said


@in_each_language
def test_marks_that_are_there_or_locked(zsir, language):
    a_class()
    before = dict.fromkeys(NAMES, "10.00")
    said = marks(zsir, worksheet(language, NAMES, marks=before, locked=[103])).err
    said = said.replace(language.decimal, ".")
    assert import_worksheet("m.csv", language) == dict.fromkeys(NAMES, 10) | {101: 6.25}
    assert said.count("becomes") == said.count("Kiss Anna (101): 10.00 becomes 6.25") == 1
    assert "be changed; the mark would be 0.00 (keeps 10.00)" in said


@in_each_language
def test_a_scale_of_words_under_blind_marking(zsir, language):
    a_class(dict.fromkeys(NAMES, language.participant.strip().replace("/", "")))
    file = worksheet(language, NAMES, most="poor\n fair\n good", blind=True)
    assert "not --points" in marks(zsir, file, "--points=5", status=2).err
    marks(zsir, file)
    words = import_worksheet("m.csv", language, scale=["poor", "fair", "good"])
    assert words == {101: "fair", 102: "good", 103: "poor"}


@in_each_language
@pytest.mark.parametrize("blind", [False, True])
def test_a_group_is_never_taken_for_the_participant_of_its_number(zsir, language, blind):
    a_class({101: "Blues", 102: "R&D_team (Kiss Anna, Nagy Béla)"}, {101: 11, 102: 19})
    groups = {101: "R&D_team", 102: "R&D_team", 103: "Blues", 104: "Blues", 105: "7"}
    marks(zsir, worksheet(language, NAMES, groups=groups, blind=blind))
    assert import_worksheet("m.csv", language) == {101: 10, 102: 10, 103: 6.25, 104: 6.25}
    Path("m.csv").unlink()
    assert "is Kiss Anna's, but here" in marks(zsir, worksheet(language, NAMES), status=1).err


@pytest.mark.parametrize(
    ("mark", "encoding", "end"),
    [
        (b"", "utf-8", "\n"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\r\n"),
    ],
)
def test_every_other_byte_stays(zsir, mark, encoding, end):
    def saved(first, second):
        text = f"""Ősz;;;;;

Azonosító;"Teljes név";Állapot;Pont;Max;Megjegyzés
Résztvevő101; Kiss Anna ;"a;""b""\nc";{first};"10,0";=1+1
"Résztvevő102";Nagy Béla;;"{second}";10,0
;;;;;"""
        return mark + text.replace("\n", end).encode(encoding)

    a_class(wins={101: 11, 102: 19})
    Path("w.csv").write_bytes(saved("", ""))
    marks(zsir, "w.csv")
    assert Path("m.csv").read_bytes() == saved("6,25", "10,00")


def test_a_workbook_keeps_its_other_cells(zsir):
    a_class(wins={101: 11})
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes"
    sheet = book.create_sheet()
    sheet.append(["Azonosító", "Teljes név", "Pont", "Max", "Dupla"])
    sheet.append(["Résztvevő101", "Kiss Anna", None, 10, "=C2*2"])
    book.save("w.xlsx")
    assert "ends with .xlsx" in marks(zsir, "w.xlsx", status=2).err
    marks(zsir, "w.xlsx", out="m.xlsx")
    notes, sheet = openpyxl.load_workbook("m.xlsx").worksheets
    assert notes["A1"].value == "Notes"
    assert list(sheet.values)[1] == ("Résztvevő101", "Kiss Anna", 6.25, 10, "=C2*2")


def test_canvas_takes_the_gradebook(zsir):
    a_class(source="x_{1}_9_bot.py")
    write("c.csv", CANVAS)
    assert 'one of these: "Essay (76)", "Bot (77)"' in marks(zsir, "c.csv", status=2).message
    assert "itself" in marks(zsir, "c.csv", "--column=Current Score", status=2).err
    for column in "bot", "77", "Bot (77)":
        assert "excused in Canvas" in marks(zsir, "c.csv", f"--column={column}").err
        assert import_canvas("m.csv", 77) == {101: "12.50", 102: "20.00", 103: "EX"}
    assert import_canvas("m.csv", 76) == {101: "4.00"}
    write("g.csv", "name,canvas_user_id,group_name\nAnna,101,A\nEde,105,A\nBéla,102,")
    write("c.csv", CANVAS.replace(",", ";").replace(".", ","))
    marks(zsir, "c.csv", "--column=bot", "--groups=g.csv", "--points=8")
    assert import_canvas("m.csv", 77, ";") == {101: "5.00", 102: "8.00", 103: "EX", 105: "5.00"}


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        ("VS_Greedy = 30% .. 70%", MARKS),
        ("vs_greedy=50..62,5", MARKS | {101: 4}),
        ("entrant_rank=3..1", MARKS | {101: 5}),
    ],
)
def test_scales(zsir, scale, expected):
    a_class()
    marks(zsir, worksheet(ENGLISH, NAMES), scale=scale)
    assert import_worksheet("m.csv", ENGLISH) == expected


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--scale=vs_greedy=0.3..0.7", "in per cent: vs_greedy=30..70"),
        ("--scale=vs_greedy=30..700", "nobody can reach 700"),
        ("--scale=vs_greedy=30-70", "is COLUMN=LOW..HIGH"),
        ("--scale=vs_greedy=30..30", "two different ends"),
        ("--scale=entrant_rank=1..60", "comes first: entrant_rank=60..1"),
        ("--scale=greedy=30..70", "forfeits, vs_greedy, entrant_rank"),
        ("--points=11", "above the maximum, which is 10"),
        ("--points=nan", "above 0"),
        ("--column=Note", 'has no column "Note"'),
        ("--column=Full name", "holds text such as 'Kiss Anna'"),
        ("--out=w.csv", "the course's own"),
        ("--standings", "choose one"),
    ],
)
def test_slips(zsir, option, message):
    a_class()
    usual = "--scale=vs_greedy=30..70", "--out=m.csv", f"--marks={worksheet(ENGLISH, NAMES)}"
    others = [other for other in usual if other.split("=")[0] != option.split("=")[0]]
    assert message in zsir("export", "t", option, *others, status=2).message
    assert not Path("m.csv").exists()


def test_a_row_whose_cells_have_slipped(zsir):
    a_class(source="x_{1}_9_bot.py")
    write("c.csv", CANVAS.replace('"Papp, Ede"', "Papp, Ede"))
    assert "line 8: there are more cells" in marks(zsir, "c.csv", "--column=77", status=1).err


def test_an_entrant_who_is_not_in_the_file(zsir):
    a_class()
    file = worksheet(GERMAN, {id: name for id, name in NAMES.items() if id != 102})
    assert "no row for 102 (Nagy Béla)" in marks(zsir, file, status=1).err
    other = write("g.csv", "ID number,Bot (Real)\n101,-\n102,-\n103,-\n104,-")
    assert "not Moodle's grading worksheet" in marks(zsir, other, "--points=1", status=1).err
    assert "(103): left out by --skip" in marks(zsir, file, "--skip=102", "--skip=103").err
    assert import_worksheet("m.csv", GERMAN) == {101: 6.25}


def test_nobodys_work_is_overwritten(zsir):
    a_class()
    file = worksheet(ENGLISH, NAMES)
    write("f.zip", "mine")
    assert "work of yours" in marks(zsir, file, "--feedback=f.zip", status=1).err
    marks(zsir, file, out="out.csv")
    marks(zsir, file, "--points=5", out="out.csv")
    assert "course's own" in marks(zsir, "out.csv", out="out.csv", status=2).err
    write("out.csv", "mine")
    assert "work of yours" in marks(zsir, file, out="out.csv", status=1).err
    assert Path("out.csv").read_text() == Path("f.zip").read_text() == "mine"


def test_a_ladders_teams_in_another_worksheet_and_in_the_gradebook(zsir):
    with a_ladder(zsir):
        pass
    renumbered = {206 - id: name for id, name in NAMES.items()}
    said = marks(zsir, worksheet(HUNGARIAN, renumbered)).err
    assert import_worksheet("m.csv", HUNGARIAN) == {105: 7.5, 104: 7.5, 103: 2.5}
    assert "the bot moss failed: SyntaxError" in said
    header = "First name,ID number,Email address,Bot (Real),Course total (Real),Last downloaded"
    rows = [f"{name},,{name.split()[1].upper()}@example.org,-,-,17" for name in NAMES.values()]
    write("g.csv", "\n".join([header, *rows]))
    Path("m.csv").unlink()
    assert "Add --points" in marks(zsir, "g.csv", status=2).err
    marks(zsir, "g.csv", "--points=100")
    by_address = import_gradebook("m.csv", "Email address", "Bot (Real)")
    assert by_address == {"ANNA@example.org": 75, "BÉLA@example.org": 75, "CILI@example.org": 25}
    marks(zsir, write("g.csv", "ID number,Mark\n0101,\n102,\n103,\n104,"), "--points=4")
    assert import_gradebook("m.csv", "ID number", "Mark") == {"0101": 3, "102": 3, "103": 1}


def test_marks_wait_for_the_final_and_come_from_it(zsir, monkeypatch):
    now = time.time()
    with a_ladder(zsir, spring={}) as store:
        settings = {"built_ins": ["greedy"], "closes": iso_time(now + 1000)}
        store.divisions.keep({"main": settings, "spring": {}})
        assert "one of these: main, spring" in marks(zsir, "w.csv", status=2).message
        assert "closes at" in marks(zsir, "w.csv", "--division=main", status=1).err
        monkeypatch.setattr(time, "time", lambda: now + 2000)
        store.people.move(store.people.with_roster_id("103").id, "reds")
        assert "has not ended" in marks(zsir, "w.csv", "--division=main", status=1).err
        store.bots.choose(store.bots.named("rust"))
        final, state = seat_final(store.of(store.divisions.find("main")))
        play(final, "rust", 14)
        play(final, "navy", 10)
        assert "has not ended" in marks(zsir, "w.csv", "--division=main.final", status=1).err
        standings = zsir("export", "t", "--standings", "--division=main")
        assert "main.final, which has not ended" in standings.err
        assert "ruby" not in standings.out

        store.divisions.set_state(final.division, state._replace(ended=now))
        store.bots.set_state(store.bots.named("navy").bot, "excluded")
        assert (
            "again in part after an exclusion"
            in marks(zsir, "w.csv", "--division=main", status=1).err
        )
        store.bots.set_state(store.bots.named("navy").bot, "active")
        _, state = seat_final(store.of(store.divisions.find("main")))
        store.divisions.set_state(final.division, state._replace(ended=now))
        said = marks(zsir, "w.csv", "--division=main").err
        assert import_worksheet("m.csv", ENGLISH) == {101: 10, 102: 10, 103: 5}
        assert "which is not published" in said
        assert "Vas Dani (104): all their uploads failed, the last with: SyntaxError" in said
        store.divisions.set_state(final.division, state._replace(ended=now, published=now))
        assert "of the final main.final.\n" in marks(zsir, "w.csv", "--division=main").err
        store.bots.set_state(store.bots.named("navy").bot, "excluded")
        assert "navy was excluded after the final" in marks(zsir, "w.csv", "--division=main").err


def test_each_member_of_a_ladders_team_gets_its_page_alone(zsir):
    with a_ladder(zsir) as store:
        store.database.run("DELETE FROM sides")  # these matches have no moves to show
    zsir("export", "t", "--feedback=f.zip", "--deals=0")
    pages = import_feedback("f.zip")
    assert sorted(pages) == [101, 102, 103, 104]
    assert pages[101] == pages[102]
    assert "Your bot, ruby" in pages[101]
    assert [
        word for word in ("Your bot, ruby", "reds", "Anna", "Syntax") if word in pages[103]
    ] == []
    renumbered = {206 - id: name for id, name in NAMES.items()}
    in_groups = worksheet(GERMAN, renumbered, groups=dict.fromkeys(NAMES, "A"))
    assert "for groups" in marks(zsir, in_groups, "--feedback=f.zip", status=1).err
    marks(zsir, worksheet(GERMAN, renumbered), "--feedback=f.zip", "--deals=0")
    assert import_feedback("f.zip") == {206 - id: page for id, page in pages.items()}


def test_from_moodles_download_of_groups_back_to_moodle(zsir):
    for folder in "A team_102", "Reds_101":
        write_bot(f"d/{folder}_assignsubmission_file/bot.py", stateless=True)
    groups = {101: "A_team", 102: "A_team", 103: "Reds", 104: "Reds", 105: "Idle"}
    file = worksheet(GERMAN, NAMES, groups=groups)
    zsir("tournament", "--class=d", f"--roster={file}", "--dir=t", "--matches=2", "--trusted")
    said = marks(zsir, file, "--feedback=f.zip", "--deals=0", scale="matches=0..4").err
    assert import_worksheet("m.csv", GERMAN) == {101: 5, 102: 5, 103: 5, 104: 5}
    assert "Papp Ede (105): not handed in" in said
    pages = import_feedback("f.zip")
    assert {id: ("Anna" in page, "Cili" in page) for id, page in pages.items()} == {
        102: (True, False),
        101: (False, True),
    }

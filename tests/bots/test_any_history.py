"""Whatever an author does to a bot, each record's hash names the code that played.

The bots say what their sources hold. That is compared with the files that `zsir pack` gives for the
recorded hash.
"""

import json
import os
import re
import shutil
import time
import zipfile
from pathlib import Path
from random import Random

import pytest

from kit.bots import write, write_bot
from kit.commands import need

STEPS = int(os.environ.get("STEPS", "25"))
MARKER = re.compile(r"marker\d+")

PYTHON = """
import importlib
parts = (importlib.import_module(path.stem).MARKER for path in Path().glob("part*.py"))
return view.legal[0].with_note(" ".join([*parts, Path("data").read_text()]))
"""
C = """
#include <string.h>
#include "bot.h"
#include "data.h"
char note[999] = DATA;
void add(const char *marker) { strcat(strcat(note, " "), marker); }
Choice choose(const Turn *turn) {
    Choice choice = {.move = turn->legal[0]};
    strcpy(choice.note, note);
    return choice;
}
"""
C_PART = 'void add(const char *);\n__attribute__((constructor)) static void f() {{ add("{}"); }}'
MAKEFILE = "bot: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) -o $@ $^\n"


class Author:
    def __init__(self, language, seed, zsir, start_zsir):
        self.rng, self.zsir, self.start_zsir = Random(seed), zsir, start_zsir
        self.is_c, self.markers, self.runs, self.running = language == "c", 0, 0, []
        if self.is_c:
            zsir("new", "c", "own")
            write("own/Makefile", MAKEFILE)
            write("own/strategy.c", C)
        else:
            write_bot("own/bot.py", PYTHON)
        self.edit_data()
        self.add_part()
        self.back_up()
        self.play()

    def marker(self):
        self.markers += 1
        return f"marker{self.markers:04}"  # of one length, so that no size gives an edit away

    def parts(self):
        return sorted(Path("own").glob("part*.c" if self.is_c else "part*.py"))

    def edit_data(self):
        marker = self.marker()
        write(*("own/data.h", f'#define DATA "{marker}"') if self.is_c else ("own/data", marker))

    def edit_part(self, path=None):
        marker = self.marker()
        text = C_PART.format(marker) if self.is_c else f"MARKER = '{marker}'"
        return write(path or self.rng.choice(self.parts()), text)

    def add_part(self):
        self.edit_part(f"own/part{self.markers}.{'c' if self.is_c else 'py'}")

    def edit_with_an_old_date(self):
        os.utime(self.edit_part(), (10**9, 10**9))

    def remove_part(self):
        if self.parts()[1:]:
            self.rng.choice(self.parts()).unlink()

    def rename_part(self):
        part = self.rng.choice(self.parts())
        part.rename(part.with_stem(f"part{self.marker()[-4:]}"))

    def back_up(self):
        self.backup = shutil.copy2(self.rng.choice(self.parts()), "backup")

    def move_backup_back(self):
        shutil.copy2(self.backup, self.rng.choice(self.parts()))

    def make_by_hand(self):
        if self.is_c:
            assert os.system("make -s -C own") == 0

    def hashes(self):
        return sorted(
            version["version"] for version in self.zsir("versions", "--json").json["versions"]
        )

    def arguments(self, matches):
        self.runs += 1
        other = self.rng.choice(["own", *(f"own@{hash}" for hash in self.hashes())])
        return "match", "own", other, f"--matches={matches}", "--jobs=1", f"--out={self.runs}.jsonl"

    def play(self):
        self.zsir(*self.arguments(1))

    def play_meanwhile(self):
        self.running.append(self.start_zsir(*self.arguments(40), "--move-time=60s"))
        time.sleep(self.rng.uniform(0, 0.5))

    def kill(self):
        running = self.start_zsir(*self.arguments(10**6), "--move-time=60s")
        time.sleep(self.rng.uniform(0.3, 1))
        running.process.kill()

    def restore(self):
        before = contents("own")
        self.zsir("versions", f"own@{self.rng.choice(self.hashes())}", "--restore")
        assert before <= contents("own"), "what it replaced is in own/.zsir"

    def check(self):
        for running in self.running:
            # One that began during a rename is told that a file has gone, and plays nothing.
            status = running.process.wait(120)
            assert status == 0 or "cannot read" in running.finish(status).err, running.err
        markers, checked = {}, 0
        for file in Path().glob("*.jsonl"):
            for line in file.read_text().split("\n")[:-1][:40]:
                record = json.loads(line)
                assert record["ending"] == "played"
                for hash in set(record["versions"]) - set(markers):
                    self.zsir("pack", f"own@{hash}", "--out=packed.zip")
                    with zipfile.ZipFile("packed.zip") as packed:
                        texts = b" ".join(map(packed.read, packed.namelist())).decode()
                    markers[hash] = sorted(MARKER.findall(texts))
                leader = record["deals"][0]["leader"]
                for move, seat in ("1", leader), ("2", 1 - leader):
                    assert (
                        sorted(record["notes"][move].split()) == markers[record["versions"][seat]]
                    )
                    checked += 1
        assert (checked > 10, len(markers) > 2) == (True, True)


def contents(folder):
    return {file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


@pytest.mark.slow
@pytest.mark.parametrize("language", ["python", "c"])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_marker_fits_the_hash_and_nothing_is_lost(zsir, start_zsir, language, seed):
    need(*["cc", "make"] if language == "c" else [])
    author = Author(language, seed, zsir, start_zsir)
    edits = [
        *(author.edit_data, author.edit_part, author.add_part, author.edit_with_an_old_date),
        *(author.remove_part, author.rename_part, author.back_up, author.move_backup_back),
        *(author.make_by_hand, author.restore),
    ]
    commands = [author.play, author.play, author.play_meanwhile, author.kill]
    for _ in range(STEPS):
        author.rng.choice(edits)()
        if author.rng.random() < 0.5:
            author.rng.choice(commands)()
    author.play()
    author.check()

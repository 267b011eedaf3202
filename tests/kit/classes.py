"""A class as its course's site hands it over, with all that students really hand in."""

import io
import unicodedata
import zipfile
from pathlib import Path

from kit.bots import Link, write_zip

LAYOUTS = ["moodle", "moodle-flat", "canvas", "github"]


def source(top=""):
    return f"import zsir\n{top}\nzsir.run(lambda view: view.legal[0], stateless=True)\n"


def zipped(files, unflagged=""):
    """`unflagged` is a name that is stored in UTF-8 without saying so, as the zip command does."""
    stand_in = "X" * len(unflagged.encode())
    write_zip(
        archive := io.BytesIO(), {stand_in if n == unflagged else n: c for n, c in files.items()}
    )
    return (
        archive.getvalue().replace(stand_in.encode(), unflagged.encode())
        if unflagged
        else archive.getvalue()
    )


_VENV = {
    "b/.venv/pyvenv.cfg": "",
    "b/.venv/bin/python": Link("/usr/bin/python3"),
    "b/.venv/lib64": Link("lib"),
    "b/.venv/lib/python3.12/site-packages/big.so": "0" * 3_000_000,
}
_FROZEN = "# Editable install with no version control (zsir-arena==0.1.0)\r\n"
_FROZEN += "-e c:\\src\\z\r\npywin32==306"
_ON_A_MAC = unicodedata.normalize("NFD", "súlyok.txt")
_OPENS = source("open('súlyok.txt')")
# What each kind hands in, and for a hopeless one what its row must say. Give --max-size 2MB.
KINDS = {
    "lone": ({"bot.py": source()}, ""),
    "named": (
        {"p.py": source(), "bot.toml": 'name = "Terminator"\nrun = ".venv/bin/python p.py"'},
        "",
    ),
    "helper": ({"main.py": source("import helper"), "helper.py": ""}, ""),
    "stray": ({"bot.zip": zipped({"bot.py": source()}), "plot.py": "import matplotlib"}, ""),
    "venv": ({"b.zip": zipped({"b/bot.py": source()} | _VENV)}, ""),
    "accents": ({"b.zip": zipped({"bot.py": _OPENS, "súlyok.txt": ""}, "súlyok.txt")}, ""),
    "mac": (
        {"b.zip": zipped({"bot.py": _OPENS, _ON_A_MAC: "", "__MACOSX/._x": ""}, _ON_A_MAC)},
        "",
    ),
    "freeze": ({"bot.py": source(), "requirements.txt": _FROZEN.encode("utf-16")}, ""),
    "cache": (
        {"bot.py": source("open('q.pkl', 'a').write('1'); open('log', 'w')"), "q.pkl": ""},
        "",
    ),
    "numbered": ({"bot.py": source("open('net-2.bin')"), "net-2.bin": ""}, ""),
    "import": (
        {"bot.py": source("import helper")},
        "'helper' (bot.py, line 2); hand that module in",
    ),
    "syntax": ({"bot.py": source("def f(:")}, "SyntaxError: invalid syntax (bot.py, line 2)"),
    "case": ({"bot.py": source("open('W.txt')"), "w.txt": ""}, "the same letter case"),
    "idle": ({"bot.py": "import zsir"}, "end the file with zsir.run(act)"),
    "rar": ({"bot.rar": "Rar!"}, "hand in a .zip instead"),
    "essay": ({"report.pdf": "%PDF"}, "only report.pdf"),
    "cut": ({"bot.zip": "PK"}, "the zip cannot be read"),
}


def kind_of(number):
    return list(KINDS)[number % len(KINDS)]


def write_class(layout, size, path, again=()):
    """A zip, or a folder. Those `again` have handed in a new bot, late. Gives the ids."""
    files, ids = {}, []
    for number in range(size):
        id, own = f"{7100 + number}", KINDS[kind_of(number)][0]
        own = {"new.py": source(f"# {number}")} if number in again else own
        for at, (name, content) in enumerate(own.items()):
            moodle, copy = f"Kovács Hush{number}_{id}_assignsubmission_file", Path(name)
            # Canvas numbers a file that it has had before.
            renamed = f"{copy.stem}-1{copy.suffix}" if number % 2 and "-" not in name else name
            late = "_LATE" * (number in again)
            place = {
                "moodle": f"{moodle}/{name}",
                "moodle-flat": f"{moodle}_{name}",
                "canvas": f"kovacshush{number}{late}_{id}_{9000 + 10 * number + at}_{renamed}",
                "github": f"zsir-submissions/zsir-hush{number}/{name}",
            }
            files[place[layout]] = content
        ids.append(f"zsir-hush{number}" if layout == "github" else id)
    archive = write_zip(path if path.endswith(".zip") else io.BytesIO(), files)
    if not path.endswith(".zip"):
        zipfile.ZipFile(archive).extractall(path)
    return ids

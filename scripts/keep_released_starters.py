"""Writes the archive of the released starters' source, which the search for copies leaves out.

After a release that changed a starter, add its commit here and run this in a checkout.
"""

import io
import subprocess
import tarfile
from pathlib import PurePosixPath

from zsir_arena.authoring.new import LANGUAGES
from zsir_arena.copies.earlier_starters import ARCHIVE
from zsir_arena.copies.fingerprints import LEXERS

RELEASES = "4100fb9", "61be20c", "f20c25b"


def is_a_starters_source(path: PurePosixPath) -> bool:
    is_generated = path.name.endswith(".pb.go")
    return path.parts[0] in LANGUAGES and path.suffix in LEXERS and not is_generated


def main() -> None:
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        for commit in RELEASES:
            tree = subprocess.check_output(["git", "archive", f"{commit}:example_bots"])
            with tarfile.open(fileobj=io.BytesIO(tree)) as examples:
                for file in examples:
                    if is_a_starters_source(PurePosixPath(file.name)):
                        kept = tarfile.TarInfo(f"{commit}/{file.name}")  # with no date or owner
                        kept.size = file.size
                        archive.addfile(kept, examples.extractfile(file))


if __name__ == "__main__":
    main()

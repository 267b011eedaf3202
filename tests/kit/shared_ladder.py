"""A real `zsir serve` that the tests of a module share."""

import sys
from contextlib import ExitStack, chdir, contextmanager

from kit.commands import Running
from kit.ladder import Served


@contextmanager
def shared_ladder(folder, **settings):
    """It plays no matches. Its methods want `folder` to be the current one."""
    with ExitStack() as stack:

        def start_zsir(*arguments):
            process = Running([sys.executable, "-m", "zsir_arena", *arguments])
            stack.callback(process.stop)
            return process

        with chdir(folder):
            ladder = Served(start_zsir, "--trusted", "--jobs=1", built_ins=[], **settings)
        ladder.folder = folder
        yield ladder
        assert "Traceback" not in ladder.process.err

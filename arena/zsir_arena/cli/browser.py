"""Gives the address of the pages, and opens it where there is a desktop."""

import os
import sys
import threading
import webbrowser

from zsir_arena.cli.terminal import show
from zsir_arena.common.notices import say


def announce(url: str) -> None:
    show(url)
    say("Open that in a browser. Ctrl-C ends it.")
    # With no desktop, the browser found would be one that takes over this terminal.
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    if desktop and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

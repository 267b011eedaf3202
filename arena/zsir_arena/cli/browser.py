"""Sends the user to a page."""

import os
import socket
import sys
import threading
import webbrowser

from zsir_arena.cli.terminal import say, show
from zsir_arena.web.sockets import url_of


def invite(server: socket.socket, secret: str = "") -> None:
    url = url_of(server) + (secret and f"{secret}/")
    show(url)
    say("Open that in a browser. Ctrl-C ends it.")
    # With no desktop, the browser found would be one that takes over this terminal.
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    if desktop and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

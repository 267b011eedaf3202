"""A ladder behind nginx, with the configuration that its manual gives."""

import os
import re
import socket
import ssl
from contextlib import suppress
from pathlib import Path

import pytest
import trustme

from kit.bots import write, write_stdio_bot
from kit.commands import ROOT, eventually, fetch, need
from kit.ladder import Served

AROUND = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    {temporary}
    {server}
}}
"""


@pytest.fixture
def behind_nginx(start_zsir, spawn, here):
    def start(without=None):
        need("nginx")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        ladder = Served(
            start_zsir, "--trusted", built_ins=["random"], public_address=f"127.0.0.1:{port}"
        )
        authority = trustme.CA()
        authority.cert_pem.write_to_path("ca.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("tls.pem")
        server = re.search(
            r"(?s)```nginx\n(.*?)```", (ROOT / "docs/running-a-ladder.md").read_text()
        )[1]
        server = re.sub(r"/etc/zsir/\w+\.pem", str(here / "tls.pem"), server)
        server = server.replace("listen 443", f"listen 127.0.0.1:{port}")
        server = server.replace("127.0.0.1:7470", ladder.address).replace(
            "127.0.0.1:7480", ladder.web
        )
        server = re.sub(f"{without} .*", "", server) if without else server
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        temporary = " ".join(f"{kind}_temp_path {here};" for kind in kinds)
        write("nginx.conf", AROUND.format(temporary=temporary, server=server))
        spawn("nginx", "-p", here, "-c", here / "nginx.conf", "-e", "stderr")

        def listens():
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return True

        eventually(listens)
        Path(write_stdio_bot("large"), "model").write_bytes(os.urandom(3_000_000))
        return ladder, port, (f"--server=127.0.0.1:{port}", "--ca=ca.pem")

    return start


@pytest.mark.slow
def test_uploads_bots_and_pages_pass_through(behind_nginx, start_zsir, as_holder):
    ladder, port, access = behind_nginx()
    token = ladder.account("anna")
    assert "is accepted" in as_holder(token, "submit", "large", *access).out
    start_zsir("connect", "home=large", *access, env={"ZSIR_TOKEN": token})
    ladder.await_matches("home")
    context = ssl.create_default_context(cafile="ca.pem")
    status, page = fetch(f"https://127.0.0.1:{port}/zsir/join", context=context)
    assert (status, f"127.0.0.1:{port}" in page) == (200, True)
    assert "large" in fetch(f"https://127.0.0.1:{port}/zsir/api/standings", context=context)[1]


@pytest.mark.slow
def test_what_the_proxy_refuses_is_not_blamed_on_the_ladder(behind_nginx, as_holder):
    ladder, _, access = behind_nginx(without="client_max_body_size")
    token = ladder.account("anna")
    assert (
        "refuses an upload of this size"
        in as_holder(token, "submit", "large", *access, status=1).err
    )
    ladder.process.stop()
    assert (
        "gets no answer from the ladder" in as_holder(token, "bot", "list", *access, status=1).err
    )

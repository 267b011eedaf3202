"""A real `zsir serve`."""

import json
import ssl
import time
from pathlib import Path
from urllib.parse import quote

import grpc
import tomlkit
import trustme

from kit.commands import eventually, fetch
from kit.network import READY, RawBot, hello
from kit.visitor import Visitor
from zsir_arena.ladder.organiser import Organiser, link_url
from zsir_arena.store.accounts import Accounts
from zsir_arena.store.store import Store


class Served:
    def __init__(self, start_zsir, *options, tls=False, **settings):
        Path("l").mkdir(exist_ok=True)
        self.context = self.credentials = None
        self.access, self._names = [], {}
        if tls:
            authority = trustme.CA()
            authority.cert_pem.write_to_path("ca.pem")
            authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
                "l/tls.pem"
            )
            settings |= {"tls_certificate": "tls.pem", "tls_key": "tls.pem"}
            self.context = ssl.create_default_context(cafile="ca.pem")
            self.credentials = grpc.ssl_channel_credentials(authority.cert_pem.bytes())
            self.access = ["--ca=ca.pem"]
        if settings:
            Path("l/ladder.toml").write_text(tomlkit.dumps(settings), encoding="utf-8")
        self._start = lambda *addresses: start_zsir("serve", "l", *addresses, *options)
        self.address, self.web = "127.0.0.1:0", "127.0.0.1:0"
        self.start()
        self.access.append(f"--server={self.address}")

    def start(self):
        """Again, on the same ports."""
        self.process = self._start(f"--listen={self.address}", f"--web={self.web}")
        started = json.loads(self.process.expect('.*"started".*')[0])
        self.address, self.url = started["listen"], started["web"]
        self.web = self.url.split("/")[2]

    def account(self, name):
        with Store(Path("l")) as store:
            token = Accounts(store.database).add(name)
        self._names[token] = name
        return token

    def get(self, path):
        status, text = fetch(self.url + path, context=self.context)
        assert status == 200, text
        return text

    def invitation(self, uses=None, organiser=False):
        with Store(Path("l")) as store:
            return link_url(store, Organiser(store).invite(uses, time.time() + 3600, organiser))

    def visitor(self):
        return Visitor(self.url, self.context)

    def person(self, login, link=None, organiser=False):
        """Somebody who has signed up by this link, or by a new invitation."""
        return self.visitor().sign_up(link or self.invitation(organiser=organiser), login)

    def ratings(self, division=""):
        standings = json.loads(self.get(f"api/standings?division={quote(division)}"))
        return {bot["name"]: bot for bot in standings["ratings"]}

    def await_matches(self, name, more_than=0, division=""):
        eventually(lambda: self.ratings(division).get(name, {}).get("matches", 0) > more_than)

    def dial(self, token, *options, **fields):
        """The bot is named after its account, unless it is given a name."""
        bot = RawBot(self.address, *options, credentials=self.credentials)
        bot.send(hello(token, **{"name": self._names.get(token, "")} | fields))
        return bot

    def remote_bot(self, token, *options, **fields):
        bot = self.dial(token, *options, **fields)
        bot.welcome = bot.receive("welcome")
        bot.send(READY)
        return bot

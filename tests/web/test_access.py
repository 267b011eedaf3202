"""Every route and call of a ladder, tried by everybody whom it is not for.

A route or a call that is missing from these tables fails the test.
"""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from string import Formatter

import grpc
import pytest

from kit.bots import write_bot, write_zip
from kit.commands import eventually
from kit.ladder import Served
from kit.network import dial
from kit.visitor import PASSWORD, STARTER, words
from zsir.v1 import ladder_pb2 as pb
from zsir_arena.ladder.config import Config
from zsir_arena.ladder.for_pages import ForPages
from zsir_arena.store.store import Store
from zsir_arena.web.accounts.app import make_accounts_app
from zsir_arena.web.app import make_app
from zsir_arena.web.ladder_sites import LadderSites

PUBLIC, LINK_HOLDER, SELF, OWNER, ORGANISER = "public", "link", "self", "owner", "organiser"
"""A route for SELF acts on whoever is signed in. One for the OWNER names something of theirs."""

# Each has whom it is for, the values in its path, and its form. "hush" is in all that is private.
ROUTES = {
    "GET /": (PUBLIC,),
    "GET /matrix/": (PUBLIC,),
    "GET /matrix/{row}-{column}/": (PUBLIC, {"row": "0", "column": "0"}),
    "GET /bots/{number}/": (PUBLIC, {"number": "{version}"}),
    "GET /bots/{number}/{before}/": (PUBLIC, {"number": "{version}", "before": "9"}),
    "GET /bots/{number}/against/{opponent}/": (PUBLIC, {"number": "{version}", "opponent": "1"}),
    "GET /bots/{number}/against/{opponent}/{before}/": (
        PUBLIC,
        {"number": "{version}", "opponent": "1", "before": "9"},
    ),
    "GET /matches/": (PUBLIC, {}, {"id": "~{match}"}),
    "GET /matches/{key}/": (PUBLIC, {"key": "~{match}"}),
    "GET /rules/": (PUBLIC,),
    "GET /join/": (PUBLIC,),
    "GET /join/{file}": (PUBLIC, {"file": "{wheel}"}),
    "GET /api/standings": (PUBLIC,),
    "GET /api/head-to-head": (PUBLIC,),
    "GET /api/bots/{number}": (PUBLIC, {"number": "{version}"}),
    "GET /api/bots/{number}/matches": (PUBLIC, {"number": "{version}"}),
    "GET /api/bots/{number}/records": (PUBLIC, {"number": "{version}"}),
    "GET /api/matches/{number}": (PUBLIC, {"number": "{match}"}),
    "GET /api/records": (PUBLIC,),
    "GET /metrics": (PUBLIC,),
    "GET /static/{path}": (PUBLIC, {"path": "site.css"}),
    "GET /sign-in/": (PUBLIC,),
    "GET /sign-in/token/": (PUBLIC,),
    "POST /sign-in/": (LINK_HOLDER, {}, {"login": "hush-owner", "password": "a wrong guess"}),
    "POST /sign-in/token/": (LINK_HOLDER, {}, {"token": "{own_token}", "password": PASSWORD}),
    "POST /sign-in/oidc": (LINK_HOLDER, {}, {"link": "{cancelled_link}"}),
    "GET /sign-in/oidc/callback": (LINK_HOLDER, {}, {"code": "any", "state": "any"}),
    "GET /sign-up/": (LINK_HOLDER,),
    "POST /sign-up/": (LINK_HOLDER, {}, {"login": "intruder", "password": PASSWORD}),
    "GET /links/{secret}/": (LINK_HOLDER, {"secret": "{cancelled_link}"}),
    "POST /links/{secret}/": (LINK_HOLDER, {"secret": "{cancelled_link}"}),
    "GET /me/": (SELF,),
    "GET /me/starter.py": (SELF,),
    "GET /me/team/": (SELF,),
    "POST /me/seen": (SELF,),
    "POST /me/upload/{division}": (SELF, {"division": "main"}, {"name": "guarded"}),
    "POST /me/team/link": (SELF,),
    "POST /me/tokens": (SELF,),
    "GET /me/bots/{number}/": (OWNER, {"number": "{version}"}),
    "GET /me/bots/{number}/records": (OWNER, {"number": "{version}"}),
    "GET /me/matches/{number}/": (OWNER, {"number": "{match}"}),
    "GET /me/challenges/{number}/": (OWNER, {"number": "1"}),
    "GET /me/challenges/{number}/records": (OWNER, {"number": "1"}),
    "GET /me/challenges/{number}/matches/{place}/": (OWNER, {"number": "1", "place": "0"}),
    "POST /me/challenge/{division}": (
        OWNER,
        {"division": "main"},
        {"bot": "guarded", "rival": "random", "matches": "2"},
    ),
    "POST /me/challenges/{number}/stop": (OWNER, {"number": "2"}),
    "POST /me/bots/{number}/choose": (OWNER, {"number": "{spare}"}),
    "POST /me/bots/{number}/retire": (OWNER, {"number": "{version}"}),
    "POST /me/bots/{number}/roll-back": (OWNER, {"number": "{earlier}"}),
    "POST /me/team/{number}/remove": (OWNER, {"number": "{mate}"}),
    "POST /me/tokens/{number}/revoke": (OWNER, {"number": "{token_id}"}),
    "POST /me/oidc/connect": (SELF, {}, {"old": "a wrong guess"}),
    "POST /me/oidc/disconnect": (SELF, {}, {"old": "a wrong guess"}),
    "POST /me/password": (SELF, {}, {"old": PASSWORD, "password": PASSWORD}),
    "GET /organiser/": (ORGANISER,),
    "GET /organiser/divisions/{division}/": (ORGANISER, {"division": "main"}),
    "POST /organiser/divisions/{division}/extend": (
        ORGANISER,
        {"division": "main"},
        {"name": "hush-owner", "until": "2101-02-01T00:00Z"},
    ),
    "POST /organiser/divisions/{division}/copies": (ORGANISER, {"division": "main"}),
    "POST /organiser/divisions/{division}/publish": (ORGANISER, {"division": "past"}),
    "POST /organiser/invite": (ORGANISER,),
    "POST /organiser/invitations/{number}/cancel": (ORGANISER, {"number": "1"}),
    "POST /organiser/reset": (ORGANISER, {}, {"name": "hush-owner"}),
    "POST /organiser/remove": (ORGANISER, {}, {"name": "hush-second-mate"}),
    "POST /organiser/void": (ORGANISER, {}, {"name": "guarded"}),
    "POST /organiser/exclude": (ORGANISER, {}, {"name": "guarded"}),
    "POST /organiser/hide": (ORGANISER, {}, {"name": "guarded"}),
    "POST /organiser/revoke": (ORGANISER, {}, {"name": "hush-owner"}),
    "POST /organiser/ban": (ORGANISER, {}, {"name": "hush-owner"}),
    "POST /sign-out": (SELF,),
}
CALLS = {
    "ListVersions": (SELF, {}),
    "GetProgress": (SELF, {}),
    "GetLog": (OWNER, {"name": "guarded"}),
    "GetRecords": (OWNER, {"name": "guarded"}),
    "GetChallenge": (OWNER, {"id": 1}),
    "GetChallengeRecords": (OWNER, {"id": 1}),
    "Challenge": (OWNER, {"name": "guarded", "rival": "random", "matches": 1}),
    "Choose": (OWNER, {"name": "guarded"}),
    "Retire": (OWNER, {"name": "guarded"}),
    "RollBack": (OWNER, {"name": "guarded"}),
    "Submit": (OWNER, {"name": "guarded", "name_is_final": True, "chunk": b"{zip}"}),
}
OF_THE_OWNER = """
    SELECT json_array(name, organiser, banned) FROM accounts
    UNION SELECT json_array(id, name, state, current) FROM bots
    UNION SELECT json_array(id, account, password_hash, oidc_subject) FROM people
        WHERE login LIKE 'hush%'
    UNION SELECT hash FROM tokens WHERE person IN (SELECT id FROM people WHERE login LIKE 'hush%')
    UNION SELECT json_array(id, cancelled, used) FROM links
        WHERE account IS NULL OR account LIKE 'hush%'
    UNION SELECT json_array('sent', rowid) FROM submissions WHERE owner LIKE 'hush%'
    UNION SELECT json_array('challenge', id, stop) FROM challenges
    UNION SELECT json_array('chosen', bot) FROM chosen
    UNION SELECT json_array('void', match) FROM void
    UNION SELECT json_array('action', id) FROM actions
"""


def state():
    with closing(sqlite3.connect("l/arena.sqlite")) as database:
        return set(database.execute(OF_THE_OWNER))


def test_every_route_and_call_is_listed(here):
    Store(here, create=True, kind="ladder").database.close()
    config = Config(oidc_issuer="http://127.0.0.1:9", oidc_client_id="a", oidc_client_secret="b")
    ladder = LadderSites(ForPages(here, config, "", None))
    routes = [*make_accounts_app(ladder).routes, *make_app(ladder.sites[1]).routes]
    served = {
        f"{method} {route.path_format}"
        for route in routes
        for method in getattr(route, "methods", {"GET"}) - {"HEAD"}
    }
    assert served == set(ROUTES)
    assert set(pb.DESCRIPTOR.services_by_name["LadderService"].methods_by_name) == set(CALLS)


class Site:
    """A ladder with an owner who has something of every kind, and those who must not reach it."""

    def __init__(self, zsir, start_zsir):
        settings = {"built_ins": ["random"], "most_matches": 4, "matches_per_challenge": 10**6}
        divisions = {
            "main": {"closes": "2101-01-01T00:00Z"},
            "past": {"closes": "2001-01-01T00:00Z"},
        }
        self.ladder = ladder = Served(start_zsir, "--trusted", divisions=divisions, **settings)
        self.owner = owner = ladder.person("hush-owner")
        idle = Path("idle").absolute()
        act = f"if os.path.exists('{idle}'): time.sleep(0.1)\n"
        act += "return view.legal[0].with_note('hush-note')"
        source = write_bot("bot.py", act, top="print('hush-log')").read_bytes()
        earlier, version = owner.enter("guarded", source), owner.enter("guarded", source + b"\n")
        owner.enter("guarded", b"raise Exception('hush-failure')")

        spare = owner.enter("spare")
        zsir("user", "extend", "hush-owner", "--until=2101-01-02T00:00Z", "--dir=l")
        owner.post("me/challenge/main", bot="guarded", rival="random", matches=3)
        eventually(lambda: "hush-log" in owner.get("me/challenges/1/").text)
        owner.post("me/challenge/main", bot="guarded", rival="greedy", matches=10**6)

        link = owner.team_link()
        names = "hush-mate", "hush-second-mate", "removed"
        *_, removed = [ladder.person(name, link) for name in names]
        self.strangers = {
            "removed": removed,
            "another": ladder.person("another"),
            "banned": ladder.person("banned"),
            "organiser": ladder.person("organiser", organiser=True),
        }
        self.tokens = {name: who.token() for name, who in self.strangers.items()} | {"visitor": ""}
        self.strangers["visitor"] = ladder.visitor()
        self.owners_token = owner.token()
        self.form_tokens = {who: who.form_token() for who in (owner, *self.strangers.values())}
        zsir("user", "remove", "removed", "--dir=l")
        zsir("user", "ban", "banned", "--dir=l")
        owner.team_link()

        page = f"me/bots/{version}/"
        eventually(lambda: "hush-log" in owner.get(page).text and "settled" in owner.get(page).text)
        idle.touch()  # so that the endless challenge keeps no core busy
        ladder.process.expect("final ended")
        team = owner.get("me/team/").text
        self.values = {
            "version": version,
            "earlier": earlier,
            "spare": spare,
            "match": eventually(lambda: re.search(r"me/matches/(\d+)", owner.get(page).text))[1],
            "mate": re.findall(r"team/(\d+)/remove", team)[1],
            "token_id": re.search(r"tokens/(\d+)/revoke", team)[1],
            "cancelled_link": link.split("/")[-2],
            "wheel": re.search(r"zsir_arena[^<]*whl", ladder.get("join/"))[0],
            "own_token": self.owners_token,
        }

    def request(self, who, route):
        """Every request has the cookie and the form's token that its sender was really given."""
        method, path = route.split()
        _, in_path, form = (*ROUTES[route], {}, {})[:3]
        in_path, form = (
            {key: text.format(**self.values) for key, text in part.items()}
            for part in (in_path, form)
        )
        assert {name for _, name, _, _ in Formatter().parse(path) if name} == set(in_path)
        path, cookies = path[1:].format(**in_path), dict(who.http.cookies)
        try:
            if method == "GET":
                return who.get(path, params=form)
            files = {"file": ("bot.py", STARTER)} if "upload" in path else None
            form["form_token"] = self.form_tokens[who]
            return who.http.post(path, data=form, files=files)
        finally:
            if who is self.strangers["banned"]:  # who is signed out, but keeps the cookie
                who.http.cookies = cookies

    def call(self, token, name):
        fields = {
            key: write_zip(Path("b.zip"), {"bot.py": STARTER}).read_bytes()
            if value == b"{zip}"
            else value.format(**self.values)
            if isinstance(value, str)
            else value
            for key, value in CALLS[name][1].items()
        }
        request = getattr(pb, f"{name}Request")(**fields).SerializeToString()
        with dial(self.ladder.address) as channel:
            method = channel.stream_stream(f"/zsir.v1.LadderService/{name}")
            try:
                answers = method(iter([request]), metadata=[("authorization", f"Bearer {token}")])
                return "OK", b"".join(answers)
            except grpc.RpcError as error:
                return error.code().name, error.details().encode()


@pytest.mark.slow
def test_nobody_reads_or_changes_what_is_not_theirs(zsir, start_zsir):
    site = Site(zsir, start_zsir)
    before = state()
    for name, token in site.tokens.items():
        for call, (whom, _) in CALLS.items():
            status, answer = site.call(token, call)
            if name in ("visitor", "removed", "banned"):
                assert status == "UNAUTHENTICATED", (name, call)
            else:
                assert (status == "OK") == (whom == SELF), (name, call, answer)
            assert (b"hush" in answer, state()) == (False, before), (name, call)

    for name, who in site.strangers.items():
        for route, (whom, *_) in ROUTES.items():
            if (name, whom) == ("organiser", ORGANISER):
                continue
            page = site.request(who, route)
            said = page.text.replace('value="hush-owner"', "")  # as they typed it
            assert page.status_code < 500, (name, route)
            assert ("hush" in said, state()) == (False, before), (name, route)
            if whom == PUBLIC and name != "banned":
                assert page.status_code == 200, (name, route, words(page))
            if route == "POST /me/password" and name in ("another", "organiser"):
                site.form_tokens[who] = who.form_token()  # it began a new session

    # The same requests do reach those whom they are for, or the checks above would prove nothing.
    for call in CALLS:
        before = state()
        status, answer = site.call(site.owners_token, call)
        assert status == "OK", (call, answer)
        assert CALLS[call][0] == SELF or b"hush" in answer or state() != before, call
    organiser = site.strangers["organiser"]
    organiser.sign_in("organiser")
    site.form_tokens[organiser] = organiser.form_token()
    site.owner.enter("guarded", STARTER + b"\n")
    for whom, who in (OWNER, site.owner), (ORGANISER, organiser):
        for route in (route for route, (its, *_) in ROUTES.items() if its == whom):
            before, page = state(), site.request(who, route)
            assert page.status_code == 200, (route, words(page))
            assert "hush" in page.text if route.startswith("GET") else state() != before, route

"""Signing in through a real OpenID Connect provider, on loopback."""

import json
import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from operator import attrgetter
from pathlib import Path

import flask
import httpx2
import oidc_provider_mock
import pytest
import tomlkit
from authlib.oauth2.rfc6749 import OAuth2Request
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jws, jwt
from joserfc.jwk import RSAKey
from oidc_provider_mock import _app as mock
from werkzeug.serving import make_server

from kit.commands import PATIENCE, eventually
from kit.shared_ladder import shared_ladder
from kit.visitor import PASSWORD, words
from zsir_arena.common.errors import ArenaError
from zsir_arena.ladder.config import load_config
from zsir_arena.ladder.organiser import Organiser
from zsir_arena.store.store import Store

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # in the mock
SECRET = "the client's secret"
CLIENT = {"oidc_client_id": "ladder", "oidc_client_secret": SECRET}
KEY = RSAKey.generate_key(2048, {"kid": "ours"})


class Provider:
    """The mock, with a way to change the JSON that it answers at a path."""

    def __init__(self, port):
        self.changes, self.token_requests = {}, []
        app = oidc_provider_mock.app(require_nonce=True)
        app.after_request(self._change)
        self.server = make_server("127.0.0.1", port, app, threaded=True)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def _change(self, response):
        if flask.request.path == "/oauth2/token":
            self.token_requests.append(flask.request.form.to_dict())
        if response.mimetype == "text/html":  # its style sheet is on another host
            response.set_data(re.sub(r"<link[^>]*>", "", response.get_data(as_text=True)))
        if change := self.changes.get(flask.request.path):
            response.set_data(json.dumps(change(response.json)))
        return response

    def describe(self, subject, **claims):
        httpx2.put(f"{self.url}/users/{subject}", json=claims, trust_env=False).raise_for_status()

    def sign_instead(self, key, **changed):
        def change(answer):
            claims = json.loads(jws.extract_compact(answer["id_token"].encode()).payload)
            token = jwt.encode({"alg": "RS256", "kid": "ours"}, claims | changed, key)
            return answer | {"id_token": token}

        self.changes["/oauth2/token"] = change
        self.changes["/jwks"] = lambda _: {"keys": [KEY.as_dict(private=False)]}


def update_the_mock(patch):
    """Give the mock what its server needs on Authlib 1.10, which dropped older forms of these."""

    class OpenIDCode(mock.OpenIDCode):
        @cached_property
        def config(self):
            """Its key takes long to export and to import."""
            config = self.get_jwt_config(None)
            return config | {"key": RSAKey.import_key(config["key"])}

        def resolve_client_private_key(self, client):
            return self.config["key"]

        def get_client_algorithm(self, client):
            return "RS256"

        def get_client_claims(self, client):
            return {"iss": self.config["iss"], "aud": [client.get_client_id()]}

        def generate_user_info(self, user, scope, claims=None):
            return super().generate_user_info(user, scope)

    patch.setattr(mock, "OpenIDCode", OpenIDCode)
    for name in "redirect_uri", "data":
        patch.setattr(OAuth2Request, name, property(attrgetter(f"payload.{name}")), raising=False)


@contextmanager
def providing(port=0):
    with pytest.MonkeyPatch.context() as patch:
        update_the_mock(patch)
        provider = Provider(port)
        threading.Thread(target=provider.server.serve_forever, args=[0.02], daemon=True).start()
        yield provider
    provider.server.shutdown()
    provider.server.server_close()


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    with providing() as provider:
        folder = tmp_path_factory.mktemp("oidc")
        with shared_ladder(folder, oidc_issuer=provider.url, **CLIENT) as ladder:
            yield ladder, provider
            assert SECRET not in ladder.process.err


@pytest.fixture
def ladder(both, monkeypatch):
    monkeypatch.chdir(both[0].folder)
    return both[0]


@pytest.fixture
def provider(both):
    yield both[1]
    both[1].changes.clear()


def begin(visitor, link="", path="sign-in/oidc", **fields):
    """Give the address at the provider."""
    fields |= {"link": link.rstrip("/").rpartition("/")[2], "form_token": visitor.form_token()}
    return visitor.http.post(path, data=fields, follow_redirects=False).headers["location"]


def answer(visitor, address, **fields):
    """Fill in the provider's form, and give the address that it sends the visitor back to."""
    return visitor.http.post(address, data=fields, follow_redirects=False).headers["location"]


def come_as(visitor, subject, link="", **options):
    return visitor.get(answer(visitor, begin(visitor, link, **options), sub=subject))


def connect(visitor, subject):
    return come_as(visitor, subject, path="me/oidc/connect", old=PASSWORD)


def is_signed_in(visitor):
    return visitor.get("me/").url.path == "/me/"


@pytest.mark.slow
def test_a_newcomer_types_nothing_at_the_ladder_in_a_browser(ladder, provider, page):
    provider.describe("browser", preferred_username="Zsófi")
    page.goto(ladder.invitation())
    for _ in "sign up", "sign in":
        page.get_by_role("button", name="Continue with 127.0.0.1").click()
        page.get_by_placeholder("sub").fill("browser")
        page.get_by_role("button", name="Authorize").click()
        page.wait_for_url("**/me/")
        assert "Zsófi" in page.locator(".who").inner_text()
        page.get_by_role("button", name="Sign out").click()


def test_the_flow_has_state_nonce_and_pkce_and_cannot_be_replayed(ladder, provider):
    visitor, thief = ladder.visitor(), ladder.visitor()
    address = begin(visitor, ladder.invitation())
    asked, back = httpx2.URL(address).params, answer(visitor, address, sub="flow")
    thief.http.cookies.update(visitor.http.cookies)
    assert "You have signed up, as flow." in words(visitor.get(back))
    assert asked["nonce"]
    assert asked["redirect_uri"] == ladder.url + "sign-in/oidc/callback"
    verifier = provider.token_requests[-1]["code_verifier"]
    assert asked["code_challenge"] == create_s256_code_challenge(verifier)
    assert "has been used already" in words(visitor.get(back))
    assert "has been used already" in words(thief.get(back))
    assert not is_signed_in(thief)
    assert httpx2.URL(back).params["code"] not in ladder.process.err


def test_a_stranger_gets_no_account_without_a_link_that_is_still_valid(ladder):
    visitor, link = ladder.visitor(), ladder.invitation(uses=1)
    assert "this ladder does not" in words(come_as(visitor, "stranger"))
    back = answer(visitor, begin(visitor, link), sub="stranger")
    ladder.person("quicker", link)
    assert "This link has been used" in words(visitor.get(back))
    with Store(Path("l")) as store:
        expired = store.links.add("invitation", expires=time.time() - 1)
        reset = Organiser(store).reset_password("quicker")
    assert "has expired" in words(come_as(visitor, "stranger", expired))
    assert "makes no account" in words(come_as(visitor, "stranger", reset))
    assert not is_signed_in(visitor)


@pytest.mark.slow
def test_a_name_identifies_nobody_and_a_free_one_is_taken(ladder, provider):
    ladder.person("Anna")
    cases = [
        ({"preferred_username": "anna", "email": "anna@example.org"}, "anna-"),
        ({"preferred_username": "<>", "name": "<b>Béla</b>\0"}, "bBélab."),
        ({"email": "cili@example.org"}, "cili."),
        ({"name": "x" * 500}, "x" * 50 + "."),
        ({"name": "♥"}, "entrant."),
    ]
    for number, (claims, login) in enumerate(cases):
        provider.describe(f"name{number}", **claims)
        page = come_as(ladder.visitor(), f"name{number}", ladder.invitation())
        assert f"You have signed up, as {login}" in words(page)


@pytest.mark.slow
def test_each_kind_of_link_works_and_a_ban_holds(ladder):
    boss, mate, listed = ladder.visitor(), ladder.visitor(), ladder.visitor()
    come_as(boss, "boss", ladder.invitation(organiser=True))
    assert boss.get("organiser/").status_code == 200
    with Store(Path("l")) as store:
        row = store.people.add()
        store.people.describe(row, "R1", "", "")
        come_as(listed, "listed", store.links.add("personal", person=row, uses=1))
        assert store.people.with_roster_id("R1").login == "listed"
        team = listed.team_link()
        come_as(mate, "mate", team)
        assert store.people.named("mate").account == "listed"
        assert come_as(ladder.visitor(), "boss", team).url == team
        Organiser(store).ban("listed", undo=False)
    for link in "", ladder.invitation():
        assert "has banned" in words(come_as(ladder.visitor(), "mate", link))


@pytest.mark.slow
def test_somebody_with_a_password_connects_and_disconnects(ladder):
    dora, other, elsewhere = ladder.person("dora"), ladder.person("other"), ladder.visitor()
    assert dora.http.post("me/oidc/connect", data={"old": PASSWORD}).status_code == 403
    assert "not your present password" in words(dora.post("me/oidc/connect", old="wrong"))
    forged = answer(other, begin(other, path="me/oidc/connect", old=PASSWORD), sub="evil")
    assert dora.get(forged).status_code == 400
    assert "Disconnect" in words(connect(dora, "d"))
    assert "signs in here as dora" in words(connect(other, "d"))
    assert "dora" in words(come_as(elsewhere, "d"))
    assert "is disconnected" in words(dora.post("me/oidc/disconnect", old=PASSWORD))
    assert not is_signed_in(elsewhere)
    assert "this ladder does not" in words(come_as(elsewhere, "d"))
    with Store(Path("l")) as store:
        Organiser(store).revoke_tokens("other")
    assert "nothing was connected" in words(other.get(forged))


def test_a_refusal_and_a_wrong_state_sign_nobody_in(ladder):
    visitor, link = ladder.visitor(), ladder.invitation()
    address = begin(visitor, link)
    page = visitor.get(answer(visitor, address, action="deny"))
    assert "cancelled or refused" in words(page)
    back = httpx2.URL(answer(visitor, begin(visitor, link), sub="state"))
    for wrong in back.copy_set_param("state", "wrong"), back.copy_remove_param("state"):
        assert "not begun in this browser" in words(visitor.get(wrong))
    assert "not begun in this browser" in words(ladder.visitor().get(back))
    assert not is_signed_in(visitor)
    assert visitor.http.post("sign-in/oidc", data={"link": ""}).status_code == 403


def assert_is_refused(ladder, cause):
    visitor, logged = ladder.visitor(), len(ladder.process.err)
    link = ladder.invitation()
    page = come_as(visitor, "bad", link)
    assert "could not be accepted" in words(page)
    assert link.removeprefix(ladder.url) in page.text
    assert not is_signed_in(visitor)
    assert cause in eventually(lambda: ladder.process.err[logged:])


@pytest.mark.parametrize(
    "claims", [{"iss": "https://other.example"}, {"aud": "x"}, {"exp": 1}, {"nonce": "x"}], ids=str
)
def test_a_token_with_a_wrong_claim_is_refused(ladder, provider, claims):
    provider.sign_instead(KEY, **claims)
    assert_is_refused(ladder, *claims)


def test_a_token_must_be_signed_by_a_key_that_the_provider_now_has(ladder, provider):
    provider.sign_instead(RSAKey.generate_key(2048))
    assert_is_refused(ladder, "bad_signature")
    provider.sign_instead(KEY)
    assert "signed up" in words(come_as(ladder.visitor(), "new key", ladder.invitation()))


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"access_token": "a", "userinfo": {"iss": "i", "sub": "s"}}, "no ID token"),
        ({"error": "invalid_client", "error_description": f"not {SECRET}"}, "invalid_client"),
        ([], "sign-in failed"),
    ],
)
def test_an_odd_answer_is_refused(ladder, provider, sent, cause):
    provider.changes["/oauth2/token"] = lambda _: sent
    assert_is_refused(ladder, cause)


@pytest.mark.parametrize("key", ["issuer", "authorization_endpoint"])
def test_a_provider_that_names_an_unsafe_address_is_not_used(ladder, provider, key):
    unsafe = {key: provider.url.replace("http:", "ftp:")}
    provider.changes["/.well-known/openid-configuration"] = lambda found: found | unsafe
    assert ladder.visitor().post("sign-in/oidc").status_code == 502
    ladder.process.expect(f"sign-in failed.*{key}.*ftp:")


@pytest.mark.slow
def test_abandoned_attempts_do_not_fill_the_cookie(ladder):
    visitor, link = ladder.visitor(), ladder.invitation()
    addresses = [begin(visitor, link) for _ in range(12)] + [begin(visitor, "a" * 5000)]
    [cookie] = visitor.http.cookies.values()
    assert len(cookie) < 2600  # which leaves room for a message
    assert "signed up" in words(visitor.get(answer(visitor, addresses[-2], sub="tabs")))


@pytest.mark.slow
def test_a_provider_that_hangs_holds_up_nobody_else(ladder, provider):
    has_arrived, may_go_on = threading.Event(), threading.Event()

    def hang(sent):
        has_arrived.set()
        may_go_on.wait(PATIENCE)
        return sent

    provider.changes["/oauth2/token"] = hang
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(come_as, ladder.visitor(), "patient", ladder.invitation())
        assert has_arrived.wait(PATIENCE)
        ladder.person("meanwhile")
        assert not waiting.done()
        assert "did not answer in time" in words(waiting.result())
    may_go_on.set()
    ladder.process.expect("did not answer within")


@pytest.mark.slow
def test_a_provider_may_be_down_at_the_start_and_sign_up_open(here):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        settings = CLIENT | {"oidc_issuer": f"http://127.0.0.1:{port}/", "open_sign_up": True}
        with shared_ladder(here, **settings) as ladder:
            assert "cannot be reached" in words(ladder.visitor().post("sign-in/oidc"))
            ladder.process.expect("sign-in failed.*ConnectError")
            reserved.close()
            with providing(port):
                assert "You have signed up" in words(come_as(ladder.visitor(), "open"))


@pytest.mark.slow
def test_the_redirect_address_is_that_of_public_url_whatever_the_host(here, provider):
    site = "https://ladder.example/zsir/"
    with shared_ladder(here, oidc_issuer=provider.url, public_url=site, **CLIENT) as ladder:
        visitor = ladder.visitor()
        cookie = visitor.get("sign-in/").headers["set-cookie"].partition(";")[0]
        visitor.http.headers.update({"cookie": cookie, "host": "evil.example"})
        asked = httpx2.URL(begin(visitor)).params
        assert asked["redirect_uri"] == site + "sign-in/oidc/callback"


@pytest.mark.parametrize(
    ("changed", "complaint"),
    [
        ({"oidc_issuer": ""}, "also needs oidc_issuer"),
        ({"oidc_client_secret": " "}, "also needs oidc_client_secret"),
        ({"oidc_client_secret": 12345}, "it is text in quotes.$"),
        ({"oidc_issuer": "http://id.example"}, "begins with https://"),
        ({"oidc_issuer": "http://localhost.example"}, "begins with https://"),
        ({"oidc_issuer": "id.example"}, "begins with https://"),
        ({"oidc_issuer": "https://me:12345@id.example"}, "password in it.$"),
        ({"public_url": "http://ladder.example"}, "begins with https://"),
        ({"public_url": "https://ladder.example/?a"}, "no space"),
        ({"behind_tls_proxy": True}, "needs public_url"),
    ],
)
def test_half_given_or_unsafe_settings_are_refused(tmp_path, changed, complaint):
    settings = CLIENT | {"oidc_issuer": "https://id.example"} | changed
    (tmp_path / "ladder.toml").write_text(tomlkit.dumps(settings))
    with pytest.raises(ArenaError, match=complaint):
        load_config(tmp_path)

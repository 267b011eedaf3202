"""Passwords, sessions, cookies, forms and links, against OWASP's cheat sheets."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kit.shared_ladder import shared_ladder
from kit.visitor import PASSWORD, words
from zsir_arena.ladder.organiser import Organiser
from zsir_arena.store.sessions import IDLE_SECONDS, LONGEST_SECONDS
from zsir_arena.store.store import Store

NEW = "another long password"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with shared_ladder(tmp_path_factory.mktemp("sign-in"), members_per_account=2) as ladder:
        yield ladder


@pytest.fixture
def ladder(served, monkeypatch):
    monkeypatch.chdir(served.folder)
    return served


@pytest.fixture
def store(ladder):
    with Store(Path("l")) as store:
        yield store


def is_signed_in(visitor):
    return visitor.get("me/").url.path == "/me/"


def copy_of(ladder, visitor):
    copy = ladder.visitor()
    copy.http.cookies.update(visitor.http.cookies)
    return copy


def cookie_of(ladder):
    """Give the cookie's name and its flags."""
    cookie, *flags = ladder.visitor().get("sign-in/").headers["set-cookie"].split("; ")
    return cookie.partition("=")[0], set(flags) - {f"Max-Age={LONGEST_SECONDS}"}


def test_the_cookie_is_hidden_from_scripts_and_pages_are_not_cached(ladder):
    assert cookie_of(ladder)[1] == {"httponly", "samesite=lax", "path=/"}
    assert ladder.visitor().get("sign-in/").headers["cache-control"] == "no-store"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "prefix", "path"),
    [
        ({"tls": True}, "__Host-", "/"),
        ({"behind_tls_proxy": True}, "__Host-", "/"),
        ({"public_url": "https://ladder.example/zsir"}, "__Secure-", "/zsir/"),
    ],
)
def test_with_tls_the_cookie_is_secure(here, settings, prefix, path):
    with shared_ladder(here, **settings) as ladder:
        name, flags = cookie_of(ladder)
    assert name.startswith(prefix)
    assert flags == {"httponly", "samesite=lax", "secure", f"path={path}"}


def test_signing_in_begins_a_new_session_and_signing_out_ends_it(ladder):
    visitor = ladder.person("anna")
    planted, token = copy_of(ladder, visitor), visitor.form_token()
    visitor.sign_in("ANNA ")
    assert visitor.form_token() != token
    assert not is_signed_in(planted)
    stolen = copy_of(ladder, visitor)
    assert is_signed_in(stolen)
    visitor.post("sign-out")
    assert not is_signed_in(stolen)


def test_a_new_password_ends_other_sessions_and_reset_links(ladder, store):
    visitor, other = ladder.person("bela"), ladder.visitor()
    other.sign_in("bela")
    reset = Organiser(store).reset_password("bela")
    assert "not your present" in words(visitor.post("me/password", old="wrong", password=NEW))
    assert "A password has" in words(visitor.post("me/password", old=PASSWORD, password="short"))
    assert is_signed_in(other)
    assert "is changed" in words(visitor.post("me/password", old=PASSWORD, password=NEW))
    assert not is_signed_in(other)
    assert "cancelled" in words(other.get(f"links/{reset}/"))
    assert other.sign_in("bela").status_code == 400
    assert other.sign_in("bela", NEW).url.path == "/me/"


@pytest.mark.parametrize(("column", "age"), [("used", IDLE_SECONDS), ("created", LONGEST_SECONDS)])
def test_a_session_expires(ladder, store, column, age):
    visitor = ladder.person(column)
    query = f"UPDATE sessions SET {column} = ? WHERE person = ?"
    for seconds, lasts in (age - 600, True), (age + 1, False):
        store.database.run(query, time.time() - seconds, store.people.named(column).id)
        assert is_signed_in(visitor) == lasts


def test_a_form_needs_its_token_and_our_origin(ladder):
    visitor = ladder.person("cili")
    for token in "", "wrong", "é", ladder.visitor().form_token():
        assert visitor.http.post("sign-out", data={"form_token": token}).status_code == 403
    form = {"form_token": visitor.form_token()}
    for name, value in [
        ("origin", "http://evil.example"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
    ]:
        assert visitor.http.post("sign-out", data=form, headers={name: value}).status_code == 403
    assert visitor.get("sign-out").status_code == 405
    assert is_signed_in(visitor)
    form = {"login": "cili", "password": PASSWORD}
    assert ladder.visitor().http.post("sign-in/", data=form).status_code == 403


def test_guessing_is_limited_and_locks_out_nobody_elsewhere(ladder):
    ladder.person("dora")
    guesser = ladder.visitor()
    form = {"form_token": guesser.form_token(), "login": "Dora"}

    def guess(password, claimed):
        lines = [("x-forwarded-for", claimed), ("x-forwarded-for", "192.0.2.1")]
        return guesser.http.post("sign-in/", data=form | {"password": password}, headers=lines)

    assert {guess("wrong", f"192.0.2.{10 + n}").status_code for n in range(10)} == {400}
    assert guess(PASSWORD, "192.0.2.99").status_code == 429
    assert words(guesser.sign_in("nobody", "x")) == words(guesser.sign_in("dora", "x"))
    assert ladder.visitor().sign_in("dora").url.path == "/me/"


def test_a_link_that_cannot_be_used_says_why(ladder, store):
    used, cancelled = store.links.add("invitation", uses=1), store.links.add("invitation")
    ladder.person("first", f"links/{used}/")
    store.links.cancel(store.links.find(cancelled))
    visitor = ladder.visitor()
    for path, why in [
        (f"links/{used}/", "used already"),
        (f"links/{cancelled}/", "cancelled"),
        (f"links/{store.links.add('invitation', expires=1)}/", "expired"),
        (ladder.invitation()[:-9], "all of it was copied"),
        ("sign-up/", "you need a link"),
    ]:
        assert why in words(visitor.get(path))
        assert why in words(visitor.post(path, login="second", password=PASSWORD))
    assert not store.people.named("second")


def test_a_refused_name_does_not_use_up_the_link_and_stays_text(ladder):
    ladder.person("Éva")
    visitor, link = ladder.visitor(), ladder.invitation(uses=1)
    for login in "éVA", "E\u0301va":
        assert "is taken" in words(visitor.post(link, login=login, password=NEW))
    for path in link, "sign-in/":
        page = visitor.post(path, login='"><script>{{ 7*7 }}', password=NEW)
        assert 'value="&#34;&gt;&lt;script&gt;{{ 7*7 }}"' in page.text
    visitor.sign_up(link, "eve")
    visitor.post("me/tokens", label="<img src=x>")
    assert "&lt;img src=x&gt;" in visitor.get("me/team/").text


def test_a_double_click_makes_one_account_and_signs_in(ladder, store):
    visitor, link = ladder.visitor(), ladder.invitation(uses=1)
    form = {"form_token": visitor.form_token(), "login": "twice", "password": PASSWORD}
    clicks = [copy_of(ladder, visitor), copy_of(ladder, visitor)]
    with ThreadPoolExecutor() as pool:
        pages = list(pool.map(lambda click: click.http.post(link, data=form), clicks))
    assert [page.url.path for page in pages] == ["/me/", "/me/"]
    assert sum(account.name.startswith("twice") for account in store.accounts.all()) == 1


def test_a_reset_link_works_once_and_ends_every_session(ladder, store):
    before, visitor = ladder.person("feri"), ladder.visitor()
    link = f"links/{Organiser(store).reset_password('feri')}/"
    assert "A password has" in words(visitor.post(link, password="short"))
    assert "You are feri" in words(visitor.post(link, password=NEW))
    assert not is_signed_in(before)
    assert "used already" in words(before.post(link, password=PASSWORD))
    assert before.sign_in("feri", NEW).url.path == "/me/"


def test_an_old_token_chooses_a_password_once(ladder):
    token, visitor = ladder.account("old"), ladder.visitor()
    for given, told in ("x", "is wrong"), (f" {token}\n", "sign in as old"), (token, "already"):
        assert told in words(visitor.post("sign-in/token/", token=given, password=NEW))


def test_signing_in_leads_back_to_a_link_only_and_a_team_fills_up(ladder):
    link, visitor = ladder.person("captain").team_link(), ladder.person("mate")
    form = {"login": "mate", "password": PASSWORD}
    assert visitor.post("sign-in/?link=//127.0.0.1:1/", **form).url == ladder.url + "me/"
    assert visitor.post(f"sign-in/?link={link.split('/')[-2]}", **form).url == link
    assert "That is done" in words(visitor.post(link))
    assert "team is full" in words(ladder.visitor().post(link, login="third", password=NEW))


@pytest.mark.slow
def test_sign_up_can_be_open_to_all(here):
    with shared_ladder(here, open_sign_up=True) as ladder:
        assert ladder.visitor().sign_up("sign-up/", "anybody").get("organiser/").status_code == 404


def test_with_no_provider_there_is_none(ladder):
    visitor = ladder.visitor()
    assert "Continue with" not in visitor.get("sign-in/").text
    assert visitor.post("sign-in/oidc").status_code == 404
    assert visitor.get("sign-in/oidc/callback").status_code == 404


def test_odd_bodies_are_refused_as_the_senders_fault(ladder):
    visitor = ladder.visitor()
    token = visitor.form_token()
    part = '--b\r\nContent-Disposition: form-data; name="{}"\r\n\r\n{}\r\n'
    parts = part.format("form_token", token) + part.format("login", r"\ud800") + "--b--\r\n"
    plain, multipart = "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"
    bodies = [
        (multipart, "nonsense"),
        (multipart, "--b\r\nno header\r\n\r\n"),
        (multipart, parts[:-20]),
        (multipart, parts.replace('"login"', '"login"; filename="f"')),
        (f"{multipart}; charset=unicode_escape", parts),
        (f"{multipart}; charset=undefined", parts),
        ("multipart/form-data", parts),
        ("application/json", "{}"),
        (plain, f"form_token={token}&login=a%00b&password=%00%ff&token=%00"),
        (plain, f"form_token={token}&login={'a' * 30_000}&password={'b' * 30_000}"),
        (plain, "a=b&" * 100),
        (plain, "a" * 70_000),
    ]
    for path in "sign-in/", ladder.invitation():
        for kind, body in bodies:
            page = visitor.http.post(path, content=body, headers={"content-type": kind})
            assert 400 <= page.status_code < 500, (path, kind, body[:80])
    assert visitor.get("links/%00%ff/").status_code == 400

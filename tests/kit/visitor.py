"""Somebody at a ladder's pages, with cookies and forms but no browser."""

import html
import re

import httpx2

from kit.commands import PATIENCE, ROOT, eventually

PASSWORD = "a long enough password"
STARTER = (ROOT / "example_bots/python/bot.py").read_bytes()


def words(response):
    """A page's text, on one line."""
    return " ".join(html.unescape(re.sub("<[^>]*>", "", response.text)).split())


class Visitor:
    def __init__(self, url, context=None):
        self.http = httpx2.Client(
            base_url=url,
            verify=context or False,
            trust_env=False,
            follow_redirects=True,
            timeout=PATIENCE,
            limits=httpx2.Limits(max_keepalive_connections=0),
        )
        self.get = self.http.get

    def form_token(self):
        """Whoever is signed in is sent on to a page with a form, too."""
        return re.search(r'name="form_token" value="([^"]+)"', self.get("sign-in/").text)[1]

    def post(self, path, files=None, **fields):
        return self.http.post(path, data={"form_token": self.form_token(), **fields}, files=files)

    def sign_up(self, link, login):
        page = self.post(link, login=login, password=PASSWORD)
        assert page.url.path.endswith("/me/"), words(page)
        return self

    def sign_in(self, login, password=PASSWORD):
        return self.post("sign-in/", login=login, password=password)

    def upload(self, name, content=STARTER, division="main", filename="bot.py"):
        return self.post(f"me/upload/{division}", {"file": (filename, content)}, name=name)

    def enter(self, name, content=STARTER, division="main"):
        """Upload a bot, wait for its verdict, and give the id of its version."""
        assert "has arrived" in words(self.upload(name, content, division))
        eventually(lambda: "in the queue" not in self.get("me/").text)
        ids = re.findall(rf'me/bots/(\d+)/"><bdi>{re.escape(name)}<', self.get("me/").text)
        assert ids, words(self.get("me/"))
        return max(map(int, ids))

    def token(self):
        return re.search(r"zsir_[0-9a-f]{64}", self.post("me/tokens").text)[0]

    def team_link(self):
        return re.search(r">(http[^<]*/links/\w+/)<", self.post("me/team/link").text)[1]

"""The pages behind a proxy's path prefix, and with names that are written from right to left."""

import json
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from kit.bots import write
from kit.deals import foreign_record
from kit.ladder import Served

HEBREW = "שלום"
# Lays the text out as its own element does, and gives its digits from left to right.
DIGITS_AS_DRAWN = """(element) => {
    const copy = document.body.appendChild(document.createElement("p"));
    copy.innerHTML = element.innerHTML;
    const digits = [], nodes = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode()) for (const found of nodes.currentNode.data.matchAll(/\\d/g)) {
        const range = document.createRange();
        range.setStart(nodes.currentNode, found.index);
        range.setEnd(nodes.currentNode, found.index + 1);
        digits.push([range.getBoundingClientRect().x, found[0]]);
    }
    return digits.sort((a, b) => a[0] - b[0]).map(([, digit]) => digit).join("");
}"""


@pytest.fixture
def behind_prefix():
    """Puts a site under /zsir/, as a proxy does that strips the prefix and rewrites nothing."""
    site = []

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/zsir/"):
                return self.send_error(404)
            connection = HTTPConnection(*site)
            connection.request("GET", self.path.removeprefix("/zsir"), None, dict(self.headers))
            answer = connection.getresponse()
            self.send_response(answer.status)
            for name in "Content-Type", "Location":
                if answer.getheader(name):
                    self.send_header(name, answer.getheader(name))
            self.end_headers()
            self.wfile.write(answer.read())
            return connection.close()

    def start(url):
        site[:] = [urlsplit(url).netloc]
        return f"http://127.0.0.1:{proxy.server_port}/zsir/"

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield start
        proxy.shutdown()


@pytest.mark.slow
def test_every_link_and_redirect_stays_under_a_prefix(start_zsir, behind_prefix, page):
    ladder = Served(start_zsir, "--trusted", built_ins=["random", "greedy"], most_matches=1)
    ladder.await_matches("greedy")
    url = behind_prefix(ladder.url)
    match = json.loads(ladder.get("api/bots/1/matches"))["matches"][0]
    folders = "rules", "matrix", "bots/1", "bots/1/against/2", match["page"].rstrip("/"), "join"
    leads = {folder: f"{folder}/" for folder in folders}
    leads |= {"bots/1?only=losses": "bots/1/?only=losses"}
    leads |= {f"matches?id={match['label']}": match["page"]}
    for asked, reached in leads.items():
        page.goto(url + asked)
        assert page.url == url + reached
        links = page.locator("[href], [src], [action]").evaluate_all(
            "all => all.map(e => e.href ?? e.src ?? e.action)"
        )
        assert [link for link in links if not link.startswith((url, "blob:"))] == []
    page.goto(url + "join")
    expect(page.locator("#here")).to_have_text(url + "join/")
    assert page.request.get(url + "api/standings/").url == url + "api/standings"


def test_a_name_in_hebrew_does_not_reverse_a_score(open_site, page):
    records = (foreign_record(seed, ["mine", HEBREW]) for seed in range(100))
    won = [record for record in records if record["winner"] == 0][:6]
    page.goto(open_site("view", write("m.jsonl", "\n".join(map(json.dumps, won)))) + "bots/1/")
    assert page.locator("option", has_text=HEBREW).evaluate(DIGITS_AS_DRAWN) == "60"
    # A student's feedback has the same style sheet, and lists its opponents so.
    page.locator("h1").evaluate(f"e => e.innerHTML = '{HEBREW} <b>6\N{EN DASH}0</b>'")
    assert page.locator("h1").evaluate(DIGITS_AS_DRAWN) == "60"

"""The join page's commands, word for word, against a ladder behind TLS."""

import json
import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

from kit.bots import write, write_stdio_bot
from kit.commands import eventually
from kit.ladder import Served


@pytest.mark.slow
@pytest.mark.cold
def test_two_newcomers_follow_the_join_page(start_zsir, browser, here):
    ladder = Served(start_zsir, "--trusted", tls=True, built_ins=[])
    page = browser.new_page(ignore_https_errors=True)
    # The certificate is trusted as a public one would be, and the dependencies are at hand.
    env = os.environ | dict.fromkeys(
        ["PIP_CERT", "REQUESTS_CA_BUNDLE", "ZSIR_CA"], f"{here}/ca.pem"
    )
    env |= {"no_proxy": "*", "PIP_NO_DEPS": "1", "PIP_NO_INDEX": "1", "PIP_NO_COMPILE": "0"}
    env["PYTHONPATH"] = str(dependencies := here / "dependencies")
    dependencies.mkdir()
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        if "zsir" not in package.name:
            (dependencies / package.name).symlink_to(package)

    names = []
    for account, typed in ("anna", None), ("bela", "Béla's bot"):
        page.goto(ladder.url + "join/")
        if typed:
            page.get_by_label("Your bot").fill(typed)
        commands = page.locator(".steps .command code").all_inner_texts()
        script = "\n".join([*commands, "command -v zsir"])
        script = script.replace("your-token", ladder.account(account))
        done = subprocess.run(["sh", "-ec", script], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        assert done.stdout.endswith(f"{here}/zsir-env/bin/zsir\n")
        names += re.findall(r"(\S+) is accepted", done.stdout)
    page.close()
    assert names[1] == "Béla-s-bot"
    eventually(lambda: ladder.ratings().keys() == set(names))


def test_a_taken_name_a_failed_upload_and_a_connected_bots_log(as_holder, start_zsir):
    ladder = Served(start_zsir, "--trusted", built_ins=[])
    anna, bela = ladder.account("anna"), ladder.account("bela")

    bot = write_stdio_bot("my-bot")
    start_zsir("connect", bot, *ladder.access, env={"ZSIR_TOKEN": anna}).expect("is connected")
    assert (
        "stays on its owner's machine"
        in as_holder(anna, "bot", "logs", "my-bot", *ladder.access).out
    )
    hinted = re.search(
        r"as in (\S+)\.", as_holder(bela, "submit", bot, *ladder.access, status=1).err
    )[1]
    write_stdio_bot("my-bot", top="import hush")
    as_holder(bela, "submit", hinted, *ladder.access, status=1)

    def failed():
        return [b for b in json.loads(ladder.get("api/standings"))["unrated"] if "failure" in b]

    (listed,) = eventually(failed)
    assert (listed["name"], listed["failure"]) == (hinted.partition("=")[0], "did not start")
    page = ladder.get("") + ladder.get(f"bots/{listed['id']}/")
    assert ("failed: did not start" in page, "zsir bot logs" in page, "hush" in page) == (
        True,
        True,
        False,
    )


@pytest.mark.slow
def test_a_long_submission_shows_its_build(start_zsir, here):
    ladder = Served(start_zsir, "--trusted", built_ins=[])
    build = f"echo compiling the brain; until test -e {here}/go; do sleep 0.1; done"
    write_stdio_bot("slow")
    write("slow/bot.toml", f'run = "bot.py"\nprotocol = "stdio"\nbuild = "{build}"')
    submit = start_zsir("submit", "slow", *ladder.access, env={"ZSIR_TOKEN": ladder.account("a")})
    submit.expect(r"After \d+ s, building: compiling the brain")
    write("go", "")
    assert "is accepted" in submit.finish().out

"""Takes a zip or a .py file from the form on My page."""

import io
import zipfile
from pathlib import PureWindowsPath
from typing import IO

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.labels import tidy_name
from zsir_arena.ladder.service import Service
from zsir_arena.store.uploads import Upload
from zsir_arena.web.accounts.visit import LARGEST_FORM, Denied, Routes, Visit, Who, declared_length

_AT_ONCE = 4  # for each account

routes = Routes()


@routes.post("/me/upload/{division}", Who.MEMBER, back_to="me/")
async def upload(visit: Visit) -> Response:
    service = visit.service(visit.ladder.division(visit.request.path_params["division"]))
    service.check_size(declared_length(visit.request) - LARGEST_FORM)
    arriving, account = visit.ladder.uploads_arriving, visit.person.account
    if arriving[account] >= _AT_ONCE:
        raise Denied("Your account is sending too many files at once.", 429)
    arriving[account] += 1
    try:
        async with _patient(visit.request).form(max_files=1, max_fields=5) as form:
            visit.check_form_token(str(form.get("form_token", "")))
            file, name = form.get("file"), str(form.get("name", "")).strip()
            if not isinstance(file, UploadFile) or not file.filename:
                raise ArenaError("Choose a file to upload: a zip, or a .py file.")
            await run_in_threadpool(visit.check_still_a_member)
            kept = await run_in_threadpool(_keep, service, name, file.filename, file.file)
    finally:
        arriving[account] -= 1
    return visit.go_to("me/", f"{kept.name} has arrived, and is saved.")


def _patient(request: Request) -> Request:
    """Give the same request, whose connection is kept for as long as its file goes on arriving."""

    async def receive() -> Message:
        message = await request.receive()
        request.state.note_progress()
        return message

    return Request(request.scope, receive)


def _keep(service: Service, name: str, filename: str, file: IO[bytes]) -> Upload:
    path = PureWindowsPath(tidy_name(filename))  # which reads both kinds of slash
    if not file.read(1):
        raise ArenaError(f"{path.name} is empty.")
    file.seek(0)
    is_script = path.suffix.lower() == ".py"
    if is_script:
        file = _zipped(f"{path.stem}.py", file.read())
    elif not zipfile.is_zipfile(file):
        if path.suffix.lower() == ".zip":
            raise ArenaError(f"{path.name} is not a zip, or is cut short. Make it again.")
        raise ArenaError(f"{path.name} is neither a zip nor a .py file. Zip your bot's folder.")
    # Only a zip can have a bot.toml that gives another name.
    return service.upload(name or path.stem.replace("@", "-"), bool(name) or is_script, "{}", file)


def _zipped(name: str, content: bytes) -> IO[bytes]:
    """The zip has no date in it, so the same file always gives the same one."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), content)
    return packed

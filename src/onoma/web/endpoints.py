"""From a request's bytes to a function of messages, and back.

FastAPI's own validation and encoding cost several times what the model does, so msgspec does both.
"""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from onoma.errors import InputError
from onoma.web import limits
from onoma.web.jobs import Jobs, stop_if_abandoned
from onoma.web.messages import Download, Question
from onoma.web.refusals import EarlyRefusal, Refusal
from onoma.web.tables import MEDIA_TYPES
from onoma.web.wording import for_page

JSON = "application/json"


def endpoint(
    question: type[Question], answer: Callable[[Any], object], jobs: Jobs, threads: Executor, most_bytes: int
) -> Callable[[Request], Awaitable[Response]]:
    decoder = msgspec.json.Decoder(question)

    def respond(body: bytearray) -> Response:
        try:
            asked = decoder.decode(body.removeprefix(b"\xef\xbb\xbf"))
        except msgspec.ValidationError as error:
            return Refusal(422, str(error))
        except msgspec.DecodeError as error:
            return Refusal(400, f"the body is not JSON: {error}")
        except UnicodeDecodeError:
            return Refusal(400, "the body is not UTF-8")
        try:
            stop_if_abandoned()
            return response_of(answer(asked))
        except InputError as error:
            return Refusal(422, for_page(error))

    async def handle(request: Request) -> Response:
        # No other site's page can send this type without asking first, and nothing here says yes.
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != JSON:
            return EarlyRefusal(415, f"send JSON, with the header Content-Type: {JSON}")
        try:
            body = await _read(request, most_bytes)
        except (TimeoutError, ClientDisconnect):
            return EarlyRefusal(408, f"the body did not arrive within {limits.BODY_SECONDS} seconds")
        if body is None:
            return EarlyRefusal(413, f"the body is over the limit of {most_bytes:,} bytes: send it in parts")
        return await jobs.run(request, threads, partial(respond, body))

    return handle


def response_of(result: object) -> Response:
    if isinstance(result, Download):
        disposition = {"content-disposition": f'attachment; filename="{result.stem}.{result.format}"'}
        return Response(result.content, headers=disposition, media_type=MEDIA_TYPES[result.format])
    return Response(msgspec.json.encode(result), media_type=JSON)


async def _read(request: Request, most_bytes: int) -> bytearray | None:
    """None as soon as the body proves too long. One that comes in chunks states no length."""
    if int(request.headers.get("content-length", 0)) > most_bytes:
        return None
    body = bytearray()
    async with asyncio.timeout(limits.BODY_SECONDS):
        async for chunk in request.stream():
            body += chunk
            if len(body) > most_bytes:
                return None
    return body

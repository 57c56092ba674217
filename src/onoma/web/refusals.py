"""Saying no to a request, in JSON, with the cause."""

import asyncio
from contextlib import suppress

import msgspec
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from onoma.web.messages import Problem

_LINGER_SECONDS = 3


class Refusal(Response):
    media_type = "application/json"

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(msgspec.json.encode(Problem(detail)), status)


class EarlyRefusal(Refusal):
    """For a request whose body is still on its way.

    The answer goes out at once, and what follows is dropped for a moment before the connection closes.
    A client that reads only after it has sent all would otherwise see a broken pipe and no cause.
    """

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.headers["connection"] = "close"
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while (await receive()).get("more_body"):
                    pass
        await send({"type": "http.response.body"})

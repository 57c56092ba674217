"""Stopping the work on a request whose client has gone."""

import asyncio
import io
from collections.abc import Callable
from concurrent.futures import Executor
from contextvars import ContextVar, copy_context
from threading import Event
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from onoma.errors import InputError

_client_has_gone = ContextVar[Event]("client_has_gone")


async def run_while_wanted(request: Request, threads: Executor, work: Callable[[], Response]) -> Response:
    """For a request whose body has been read, so that the only news left is that its client has gone."""
    _client_has_gone.set(has_gone := Event())
    news = asyncio.ensure_future(request.receive())
    news.add_done_callback(lambda _: has_gone.set())
    try:
        return await asyncio.get_running_loop().run_in_executor(threads, copy_context().run, work)
    finally:
        news.cancel()


def stop_if_abandoned() -> None:
    if _client_has_gone.get().is_set():
        raise InputError("the client has gone")


class WatchedBytes(io.BytesIO):
    """Stops its reader, which needs to know nothing of requests."""

    def readinto(self, buffer: Any, /) -> int:
        stop_if_abandoned()
        return super().readinto(buffer)

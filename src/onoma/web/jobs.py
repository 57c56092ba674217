"""The work on one request: it tells how far it has come, and stops once its client has gone."""

import asyncio
import io
from collections.abc import Callable
from concurrent.futures import Executor
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from onoma.errors import InputError
from onoma.large.watching import Memory, Watcher, watcher
from onoma.web.messages import Progress

HEADER = "onoma-job"


@dataclass
class _Job:
    progress: Progress
    is_abandoned: bool = False


_current = ContextVar[_Job]("job")


class Jobs:
    """Runs the requests of one server. A client may name its request in a header, and ask how that goes."""

    def __init__(self) -> None:
        self._named: dict[str | None, _Job] = {}
        self._memory = Memory()

    def progress(self, name: str) -> Progress:
        return job.progress if (job := self._named.get(name)) else Progress()

    async def run(self, request: Request, threads: Executor, work: Callable[[], Response]) -> Response:
        """Do the work on a request whose body has been read. The only news left is its client's going."""
        name = request.headers.get(HEADER)
        self._named[name] = job = _Job(Progress())
        _current.set(job)
        watcher.set(Watcher(report, self._memory))
        news = asyncio.ensure_future(request.receive())
        news.add_done_callback(lambda _: setattr(job, "is_abandoned", True))
        try:
            return await asyncio.get_running_loop().run_in_executor(threads, copy_context().run, work)
        finally:
            news.cancel()
            self._named.pop(name, None)


def report(stage: str, done: int, total: int) -> None:
    """Note the progress of the request in hand, or stop its work."""
    stop_if_abandoned()
    _current.get().progress = Progress(stage, done / total if total else None)


def stop_if_abandoned() -> None:
    if _current.get().is_abandoned:
        raise InputError("the client has gone")


class WatchedBytes(io.BytesIO):
    """Stops its reader, which needs to know nothing of requests."""

    def readinto(self, buffer: Any, /) -> int:
        stop_if_abandoned()
        return super().readinto(buffer)

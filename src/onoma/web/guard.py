"""What stands around every request: who may ask, what a browser may do with the answer, and faults."""

import ipaddress
import logging
import re
import traceback
from collections.abc import Iterable

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from onoma.web.refusals import EarlyRefusal, Refusal

# The page can load nothing from elsewhere, and cannot turn a string into markup.
_CONTENT_POLICY = (
    b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    b"require-trusted-types-for 'script'"
)
_HEADERS = [
    (b"content-security-policy", _CONTENT_POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]
_PORT = re.compile(r":\d+$")


class Guard:
    def __init__(self, app: ASGIApp, host_names: Iterable[str]) -> None:
        self._app = app
        self._host_names = {name.lower() for name in host_names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        objection = self._objection(Headers(scope=scope))
        try:
            await (EarlyRefusal(403, objection) if objection else self._app)(scope, receive, send_guarded)
        except Exception as error:
            # An error's own message may quote the request, so only its kind and place are logged.
            kind, place = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("onoma.web").error("%s while answering a request:\n%s", kind, place)
            await Refusal(500, f"onoma failed with {kind}")(scope, receive, send_guarded)

    def _objection(self, headers: Headers) -> str | None:
        host = headers.get("host", "localhost").lower()
        name = _PORT.sub("", host)
        # Any site can point a name of its own at this machine, and then counts as the page's origin.
        if not (name == "localhost" or {name, host} & self._host_names or _is_address(name)):
            return f"this server does not answer to the name {name!r}: start it with --allow-host NAME"
        origin = headers.get("origin", host).lower().rpartition("://")[2]
        # A proxy may rewrite Host, so a name that was allowed passes as an origin too.
        if origin != host and origin not in self._host_names:
            return "requests from the pages of other sites are refused"
        return None


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return False
    return True

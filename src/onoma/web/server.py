"""Listening on a port, and running the application there."""

import errno
import os
import socket

import uvicorn
from starlette.types import ASGIApp

from onoma.errors import InputError, Option, Remedy

_SHUTDOWN_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(
            f"unknown host {host!r}", Remedy("{} an address of this machine", Option("host"))
        ) from None
    family, *_, address = min(found, key=lambda candidate: candidate[0] != socket.AF_INET)
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            remedy = Remedy("{} another number, or 0 for any free one", Option("port"))
            raise InputError(f"port {port} is in use", remedy) from None
        raise InputError(f"cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}") from None
    # Headers and body are sent apart, and the body would otherwise wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if listener.family == socket.AF_INET6 else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until a signal comes. Requests leave no trace in the log."""
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    uvicorn.Server(config).run([listener])

"""Listening: the socket, the token, and uvicorn."""

import secrets
import socket
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI

from mentalize.errors import InputError
from mentalize.files import read_text, write_text
from mentalize.web.guard import LOOPBACK, Access
from mentalize.web.lobby import PRIVATE
from mentalize.web.sockets import MAX_MESSAGE_BYTES

PING_SECONDS = 3  # a silent connection counts as dropped after two of these, and its game pauses


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = f"cannot listen there: {error.strerror}; try another --port or --host"
        raise InputError(cause, f"{host}:{port}") from None
    # Connections inherit this. Without it a small message may wait 40 ms for company.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def grant(host: str, public_url: str | None, out: Path) -> Access:
    """Whoever is not on this machine needs a token. It is kept, so that links outlive a restart."""
    if public_url and not (
        public_url.startswith(("http://", "https://")) and urlsplit(public_url)[1]
    ):
        raise InputError("give a whole address, such as https://study.example.org", "--public-url")
    private = out / PRIVATE
    try:
        private.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot save games there: {error.strerror}", out) from None
    if host in LOOPBACK and not public_url:
        return Access()
    path = private / "token"
    if not path.exists() or not read_text(path, 1).strip():
        write_text(path, secrets.token_urlsafe(18))
    names = host.lower(), socket.gethostname().lower()
    return Access(read_text(path, 1).strip(), names, public_url)


def address(listener: socket.socket, access: Access) -> str:
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if host in ("0.0.0.0", "::") else host
    own = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    return (
        (access.public_url or own).rstrip("/") + "/" + f"?token={access.token}" * bool(access.token)
    )


def make_server(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        ws="websockets-sansio",
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_ping_interval=PING_SECONDS,
        ws_ping_timeout=PING_SECONDS,
        ws_per_message_deflate=False,
        log_config=None,
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)

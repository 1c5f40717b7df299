"""Who may talk to the server: our own pages, under our own address, with the token if any."""

import hashlib
import ipaddress
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mentalize.files import MEGABYTE

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MAX_UPLOAD_MEGABYTES = 20  # of games to review
MAX_REQUEST_MEGABYTES = 1  # of anything else, a kitchen included
UPLOAD_PATH = "/api/review/upload"
VISITOR_COOKIE = "mentalize_visitor"
COOKIE_SECONDS = 365 * 24 * 3600


@dataclass(frozen=True)
class Access:
    token: str | None = None  # without one, only this machine's own addresses are answered
    names: tuple[str, ...] = ()  # under which others reach the server
    public_url: str | None = None  # of a proxy in front of it

    def knows(self, host: str) -> bool:
        """A foreign name that resolves to us is another site's page. An IP address cannot be."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in (*LOOPBACK, *self.names, urlsplit(self.public_url or "").hostname):
                return True
            ipaddress.ip_address(name)
        except ValueError:
            return False
        return self.token is not None


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:16]


class Guard:
    """Also gives each browser an id, `state.visitor`: the digest of a secret in its cookie."""

    def __init__(self, app: ASGIApp, access: Access, script_hash: str) -> None:
        self.app, self.access = app, access
        self.token_cookie = f"mentalize_{_digest(access.token or '')[:6]}"
        self.headers = {
            "content-security-policy": f"default-src 'self'; script-src 'self' '{script_hash}'; "
            "img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
            "x-content-type-options": "nosniff",
            "referrer-policy": "same-origin",
            "cache-control": "no-cache",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        if refusal := self._refusal(request):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close"})
            return await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send)

        cookies = {VISITOR_COOKIE: request.cookies.get(VISITOR_COOKIE) or secrets.token_hex(16)}
        cookies |= {self.token_cookie: self.access.token} if self.access.token else {}
        request.state.visitor = _digest(cookies[VISITOR_COOKIE])

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(self.headers)
                for name, value in cookies.items():
                    if request.cookies.get(name) != value:
                        terms = f"Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax"
                        headers.append("set-cookie", f"{name}={value}; {terms}")
            await send(message)

        await self.app(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        access, headers = self.access, request.headers
        host = headers.get("host", "")
        if not access.knows(host):
            return 403, "this server does not answer to that name; start it with --public-url"
        public = urlsplit(access.public_url or "")
        ours = [None, f"http://{host}", f"https://{host}"]
        ours += [f"{public.scheme}://{public.netloc}"] if public.netloc else []
        if headers.get("origin") not in ours:
            return 403, "requests from other sites are refused"
        given = request.query_params.get("token") or request.cookies.get(self.token_cookie, "")
        if access.token and not secrets.compare_digest(_digest(given), _digest(access.token)):
            return 401, "open the whole address that the server printed, with its token"
        if "transfer-encoding" in headers:
            return 411, "a request must state its length"
        limit = MAX_UPLOAD_MEGABYTES if request.url.path == UPLOAD_PATH else MAX_REQUEST_MEGABYTES
        if int(headers.get("content-length", 0)) > limit * MEGABYTE:
            return 413, f"that is over the limit of {limit} MB"
        return None

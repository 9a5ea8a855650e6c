"""Who may talk to the workbench, how much they may send, and what its pages may do in a browser."""

import secrets
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
UPLOAD_PATH = "/files"
MOST_UPLOADED_BYTES = 1_000_000_000  # ten million repeat units are about half of this
_MOST_FORM_BYTES = 1_000_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class Guards:
    """Middleware that every request passes before any of its body is read."""

    app: ASGIApp
    port: int
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal = self._refusal(request)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if not refusal and self._is_token(request.query_params.get("token")):
                    headers.append(
                        "Set-Cookie", f"{self._cookie}={self.token}; Path=/; HttpOnly; SameSite=Strict"
                    )
            await send(message)

        await (refusal or self.app)(scope, receive, send_guarded)

    @property
    def _cookie(self) -> str:
        return f"polyscreen-{self.port}"  # a browser shares its cookies among a host's ports

    def _is_token(self, text: str | None) -> bool:
        return secrets.compare_digest((text or "").encode(), self.token.encode())

    def _refusal(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        # This stops DNS rebinding: a site that resolves to this machine still sends its own host name.
        if host.removesuffix(f":{self.port}") not in (LOOPBACK, "localhost"):
            return PlainTextResponse(f"The workbench answers only as {LOOPBACK}:{self.port}.", 403)
        if origin not in (None, f"http://{host}"):
            return PlainTextResponse("The workbench answers only its own pages.", 403)
        if not self._is_token(request.query_params.get("token")):
            # A strict cookie is also sent for a page on another port, which the browser calls same-site.
            is_own = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
            if not (is_own and self._is_token(request.cookies.get(self._cookie))):
                advice = "Open the address that `polyscreen serve` printed, with its token."
                return PlainTextResponse(advice, 403)
        if "transfer-encoding" in request.headers:
            return PlainTextResponse("A request must state its length.", 411)
        most = MOST_UPLOADED_BYTES if request.url.path == UPLOAD_PATH else _MOST_FORM_BYTES
        if int(request.headers.get("content-length", 0)) > most:
            return PlainTextResponse(f"This is larger than the limit of {most // 10**6:,} MB.", 413)
        return None

"""What every HTTP exchange passes through: a limit on bodies, and protective headers."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY_BYTES = 16_384
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


class Guards:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        handler = self._app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            if "transfer-encoding" in headers:
                handler = JSONResponse({"detail": "A body needs a Content-Length."}, 411)
            elif int(headers.get("content-length", 0)) > LARGEST_BODY_BYTES:
                detail = f"A body may have at most {LARGEST_BODY_BYTES:,} bytes."
                handler = JSONResponse({"detail": detail}, 413)
        await handler(scope, receive, send_with_headers)

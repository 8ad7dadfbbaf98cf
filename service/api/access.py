"""Who may use the API: the bearer of the token, or a browser that has signed in."""

import hashlib
import hmac
import secrets
import time
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.requests import HTTPConnection

Purpose = Literal["link", "session"]
LIFETIME_S: dict[Purpose, int] = {"link": 3600, "session": 30 * 24 * 3600}


def stored_token(path: Path) -> str:
    """The token in a file that only its owner can read, made on first use."""
    path.touch(0o600)
    if not path.read_text().strip():
        path.write_text(secrets.token_urlsafe(32) + "\n")
    return path.read_text().strip()


class Access:
    """Links and cookies hold passes: expiry times signed by the token, which outlast a restart."""

    def __init__(self, token: str) -> None:
        self._token = token.encode()
        # Cookies ignore ports, so services on one host need their own names.
        self.cookie_name = f"duskwatch-{self._signature('cookie')[:6]}"

    def issue(self, purpose: Purpose) -> str:
        expiry = int(time.time()) + LIFETIME_S[purpose]
        return f"{expiry}.{self._signature(f'{purpose} {expiry}')}"

    def is_token(self, text: str) -> bool:
        return hmac.compare_digest(text.strip().encode(errors="replace"), self._token)

    def is_pass(self, text: str, purpose: Purpose) -> bool:
        expiry, _, signature = text.encode("ascii", "replace").decode().partition(".")
        expected = self._signature(f"{purpose} {expiry}")
        return hmac.compare_digest(signature, expected) and int(expiry) > time.time()

    def check(self, connection: HTTPConnection) -> None:
        scheme, _, credential = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self.is_token(credential):
            return
        if scheme or not self.is_pass(connection.cookies.get(self.cookie_name, ""), "session"):
            raise unauthorised()
        # A browser sends its cookie for pages on other ports of this host too.
        origin = connection.headers.get("origin")
        if origin and urlsplit(origin).netloc != connection.headers.get("host"):
            raise HTTPException(403, "The request came from another site's page.")

    def _signature(self, message: str) -> str:
        return hmac.new(self._token, message.encode(), hashlib.sha256).hexdigest()[:32]


def unauthorised() -> HTTPException:
    return HTTPException(401, "The token is missing or wrong.", {"WWW-Authenticate": "Bearer"})

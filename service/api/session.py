"""Signing a browser in."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from service.api.access import LIFETIME_S, Access, unauthorised


class SignIn(BaseModel):
    secret: str


def session_routes(access: Access) -> APIRouter:
    router = APIRouter(tags=["session"])

    @router.post("/session", status_code=204)
    def sign_in(body: SignIn, request: Request, response: Response) -> None:
        """Trade the token, or the code from a sign-in link, for a cookie."""
        if not (access.is_token(body.secret) or access.is_pass(body.secret, "link")):
            raise unauthorised()
        response.set_cookie(
            access.cookie_name,
            access.issue("session"),
            max_age=LIFETIME_S["session"],
            secure=request.url.scheme == "https",
            httponly=True,
            samesite="strict",
        )

    return router

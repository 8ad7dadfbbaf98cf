"""The web application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.requests import HTTPConnection

from service.api.access import Access
from service.api.alarms import alarm_routes
from service.api.cameras import camera_routes
from service.api.events import EventSignal, event_routes
from service.api.guards import Guards
from service.api.session import session_routes
from service.store.alarms import AlarmStore
from service.workers.supervisor import Supervisor

DASHBOARD = Path(__file__).parent.parent / "dashboard"


class _SignedIn(HTTPBearer):
    """Declares the bearer scheme to OpenAPI, and guards WebSockets as well as requests."""

    def __init__(self, access: Access) -> None:
        super().__init__(scheme_name="token")
        self._access = access

    async def __call__(self, request: HTTPConnection) -> None:
        self._access.check(request)


def create_app(
    store: AlarmStore, supervisor: Supervisor, access: Access, simulated: bool = False
) -> FastAPI:
    signal = EventSignal()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        signal.listen_to(store)
        supervisor.start()
        try:
            yield
        finally:
            await run_in_threadpool(supervisor.stop)

    # FastAPI's own docs pages load scripts from another host.
    app = FastAPI(
        title="Duskwatch",
        version=version("duskwatch"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
    )
    app.add_middleware(Guards)
    app.include_router(session_routes(access), prefix="/api/v1")
    refusal: dict[int | str, dict[str, Any]] = {401: {"description": "Missing or wrong token"}}
    for router in (
        alarm_routes(store),
        event_routes(store, signal),
        camera_routes(supervisor, simulated),
    ):
        guard = [Depends(_SignedIn(access))]
        app.include_router(router, prefix="/api/v1", dependencies=guard, responses=refusal)

    @app.get("/healthz", tags=["health"])
    async def get_health() -> dict[str, str]:
        """Answers while the service runs. It needs no token, and says nothing of the cameras."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    def get_dashboard() -> FileResponse:
        return FileResponse(DASHBOARD / "index.html")

    app.mount("/dashboard", StaticFiles(directory=DASHBOARD))
    return app

"""Listing and acknowledging alarms."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from service.records import Alarm, State
from service.store.alarms import AlarmStore

PAGE, LONGEST_PAGE = 100, 1000
Limit = Annotated[int, Query(ge=1, le=LONGEST_PAGE)]


class AlarmPage(BaseModel):
    items: list[Alarm]
    next: str | None = Field(description="The `cursor` of the next page; null on the last.")


def alarm_routes(store: AlarmStore) -> APIRouter:
    router = APIRouter(prefix="/alarms", tags=["alarms"])

    @router.get("")
    def list_alarms(
        cursor: Annotated[str | None, Query(pattern=r"^[0-9]{1,18}$")] = None,
        limit: Limit = PAGE,
        state: State | None = None,
    ) -> AlarmPage:
        """Alarms and faults, newest first."""
        items, following = store.page(limit, int(cursor) if cursor else None, state)
        return AlarmPage(items=items, next=str(following) if following else None)

    @router.get("/{id}")
    def get_alarm(id: str) -> Alarm:
        return _found(store.alarm(id))

    @router.post("/{id}/acknowledge")
    def acknowledge(id: str) -> Alarm:
        """Acknowledging again changes nothing."""
        return _found(store.acknowledge(id))

    @router.get("/{id}/snapshot", response_class=FileResponse)
    def get_snapshot(id: str) -> FileResponse:
        """A JPEG of the moment of the alarm, with the sensors side by side."""
        path = store.snapshot_path(_found(store.alarm(id)).id)
        if not path.is_file():
            raise HTTPException(404, "This alarm has no snapshot.")
        return FileResponse(path, media_type="image/jpeg")

    return router


def _found(alarm: Alarm | None) -> Alarm:
    if alarm is None:
        raise HTTPException(404, "There is no such alarm.")
    return alarm

"""The event stream, as pages and as a WebSocket. Both read the store, so neither can skip."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from service.api.alarms import PAGE, Limit
from service.records import Event
from service.store.alarms import AlarmStore


class EventPage(BaseModel):
    items: list[Event]
    next: int = Field(description="The `after` to ask with next.")


class EventSignal:
    """Wakes the sockets when any thread has committed an event."""

    def __init__(self) -> None:
        self.next = asyncio.Event()

    def listen_to(self, store: AlarmStore) -> None:
        loop = asyncio.get_running_loop()

        def on_event() -> None:
            loop.call_soon_threadsafe(self._wake)

        store.on_event = on_event

    def _wake(self) -> None:
        self.next.set()
        self.next = asyncio.Event()


def event_routes(store: AlarmStore, signal: EventSignal) -> APIRouter:
    router = APIRouter(tags=["events"])

    def starting_point(after: int | None) -> int:
        newest = store.newest_seq()
        if after is not None and after > newest:
            raise HTTPException(409, f"The newest event is {newest}, not {after}: start afresh.")
        return newest if after is None else after

    async def send_events(socket: WebSocket, after: int) -> None:
        with suppress(WebSocketDisconnect):
            while True:
                committed = signal.next  # taken before reading, so that no commit falls between
                events = await run_in_threadpool(store.events_after, after, PAGE)
                for event in events:
                    await socket.send_text(event.model_dump_json())
                    after = event.seq
                if len(events) < PAGE:
                    await committed.wait()

    @router.get("/events")
    def list_events(after: Annotated[int, Query(ge=0)] = 0, limit: Limit = PAGE) -> EventPage:
        """Events after a sequence number, oldest first; 409 if it is past the newest.

        The same address is a WebSocket that sends one event in each message. There, leaving out
        `after` starts from now.
        """
        items = store.events_after(starting_point(after), limit)
        return EventPage(items=items, next=items[-1].seq if items else after)

    @router.websocket("/events")
    async def stream_events(
        socket: WebSocket, after: Annotated[int | None, Query(ge=0)] = None
    ) -> None:
        start = await run_in_threadpool(starting_point, after)
        await socket.accept()
        async with asyncio.TaskGroup() as tasks:
            sender = tasks.create_task(send_events(socket, start))
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
            sender.cancel()

    return router

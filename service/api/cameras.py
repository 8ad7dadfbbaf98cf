"""The state of the site, and each camera's live picture."""

import asyncio
from contextlib import suppress

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from service.records import CameraStatus, LiveFrame
from service.workers.supervisor import Supervisor

FRAME_TIMEOUT_S = 2.0


class SiteStatus(BaseModel):
    simulated: bool = Field(description="True in the demo, whose pictures are rendered.")
    faults: list[str] = Field(description="Faults of the service itself, such as a full disk.")
    cameras: list[CameraStatus]


def camera_routes(supervisor: Supervisor, simulated: bool) -> APIRouter:
    router = APIRouter(tags=["cameras"])

    @router.get("/status")
    def get_status() -> SiteStatus:
        faults = supervisor.recorder.faults()
        return SiteStatus(simulated=simulated, faults=faults, cameras=supervisor.statuses())

    @router.get("/cameras/{name}/frame")
    async def get_frame(name: str) -> LiveFrame:
        """The last analysed pair and its tracks; 404 until the camera has sent a picture."""
        if not supervisor.has_camera(name):
            raise HTTPException(404, "There is no such camera.")
        with suppress(TimeoutError):
            request = asyncio.wrap_future(supervisor.request_frame(name))
            if frame := await asyncio.wait_for(request, FRAME_TIMEOUT_S):
                return frame
        raise HTTPException(404, "The camera has no picture.")

    return router

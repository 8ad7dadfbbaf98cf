"""The options that change a camera's settings, which `run` and `eval` share."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from service.errors import InputError

if TYPE_CHECKING:
    from service.config.site import CameraSettings

Zones = Annotated[
    list[str] | None,
    Option(help='An intrusion zone, "x,y x,y x,y", from 0 to 1. May be repeated.'),
]
AnalysisRate = Annotated[float | None, Option(help="Pairs analysed a second.", show_default="10")]
Mount = Annotated[
    Literal["fixed", "moving"] | None,
    Option(help="`moving` for a camera on a vehicle or a drone.", show_default="fixed"),
]


def overlaid(
    stored: "CameraSettings | None", given: Mapping[str, Any], zones: Sequence[str]
) -> "CameraSettings":
    """The stored settings with the options laid over them. Either source replaces both."""
    from pydantic import ValidationError

    from service.config.reading import describe
    from service.config.site import CameraSettings

    fields: dict[str, Any] = dict(stored) if stored else {"zones": {}, "rules": []}
    if given.get("rgb") or given.get("thermal"):
        fields |= {"rgb": None, "thermal": None}
    fields |= {key: value for key, value in given.items() if value is not None}
    for number, text in enumerate(zones, 1):
        name = "zone" if len(zones) == 1 else f"zone-{number}"
        fields["zones"] = fields["zones"] | {name: _corners(text)}
        fields["rules"] = [*fields["rules"], {"kind": "intrusion", "zone": name}]
    try:
        return CameraSettings.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        option = "zone" if first["loc"][0] in ("zones", "rules") else first["loc"][0]
        raise InputError(describe(first | {"loc": (f"--{option}",)})) from None


def _corners(text: str) -> list[tuple[float, float]]:
    try:
        pairs = [
            corner.split(",") for corner in re.findall(r"[^\s;]+", re.sub(r"\s*,\s*", ",", text))
        ]
        return [(float(x), float(y)) for x, y in pairs]
    except ValueError:
        raise InputError(f'--zone: "{text}" is not corners such as "0,0.6 1,0.6 1,1 0,1"') from None

"""Reads `site.yaml`, and says where and why when it cannot."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from service.config.site import CameraSettings, RuleSettings, Settings, Site, SourceSettings
from service.errors import InputError

LARGEST_BYTES = 1_000_000
# Words that people reach for, where spelling gives no hint of the right one.
_SYNONYMS = {"colour": "rgb", "color": "rgb", "visible": "rgb", "ir": "thermal", "lwir": "thermal"}
_SYNONYMS |= {"type": "kind", "path": "url", "user": "username", "homography": "calibration"}
_SYNONYMS |= {"model": "detector", "weights": "detector", "device": "provider"}
# The settings that a key belongs to, by the length of its path from the top of the file.
_OWNERS: dict[int, type[Settings]] = {
    1: Site,
    3: CameraSettings,
    4: SourceSettings,
    5: RuleSettings,
}


def read_site(path: Path) -> Site:
    document = _parse(path)
    if not isinstance(document, dict):
        raise InputError(f"{path} holds no settings: it should start with `cameras:`")
    try:
        return Site.model_validate(document, context={"folder": path.parent})
    except ValidationError as error:
        # A misspelt key also leaves a required one missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        line = _line_of(document, first["loc"])
        raise InputError(f"{path}, line {line}: {describe(first)}") from None


def describe(problem: ErrorDetails) -> str:
    """A validation error in words. It never repeats a value, which could be a password."""
    location = [str(part) for part in problem["loc"] if part != "[key]"]
    if problem["type"] == "extra_forbidden":
        key, allowed = location[-1], list(_OWNERS[len(location)].model_fields)
        likely = get_close_matches(_SYNONYMS.get(key.lower(), key.lower()), allowed, 1)
        hint = (
            f"did you mean '{likely[0]}'?" if likely else f"the keys here are {', '.join(allowed)}"
        )
        return f"unknown key '{key}'; {hint}"
    message = problem["msg"].removeprefix("Value error, ").partition(" or instance of ")[0]
    if problem["type"] == "missing":
        message = "this is missing"
    return f"{'.'.join(location)}: {message}" if location else message


def _parse(path: Path) -> Any:
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise InputError(f"{path} is not a site file: it is over {LARGEST_BYTES:,} bytes")
        return YAML().load(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except MarkedYAMLError as error:
        cause = str(error.problem)
        if isinstance(error, DuplicateKeyError):
            cause = cause.partition(" with value")[0]
        raise InputError(f"{path}, line {error.problem_mark.line + 1}: {cause}") from None
    except (YAMLError, RecursionError, ValueError):
        raise InputError(f"{path} is not YAML text in UTF-8, or is nested too deeply") from None


def _line_of(document: Any, location: Sequence[int | str]) -> int:
    """The line of the deepest part of a location that the file has."""
    line, node = 0, document
    for part in location:
        positions = getattr(getattr(node, "lc", None), "data", None) or {}
        if part not in positions:
            break
        line, node = positions[part][0], node[part]
    return line + 1

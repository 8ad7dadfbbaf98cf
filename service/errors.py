"""The one kind of error that is the user's to mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Something that the user gave cannot be used. The message names the cause, on one line."""


@contextmanager
def as_input_error(kind: type[Exception]) -> Iterator[None]:
    """Pass on a lower package's complaint about the user's files as an `InputError`."""
    try:
        yield
    except kind as error:
        raise InputError(str(error)) from None

"""`dataclasses.replace`, for where it is called for every event. It is several times as quick, as it skips `__init__`."""

from typing import TYPE_CHECKING

__all__ = ["replace"]

if TYPE_CHECKING:  # so that the fields' names and types are still checked
    from dataclasses import replace
else:

    def replace(original: object, /, **changes: object) -> object:
        copy = object.__new__(type(original))
        object.__setattr__(copy, "__dict__", vars(original) | changes)
        return copy

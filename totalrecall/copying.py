"""`dataclasses.replace`, for what is done to every event. It skips `__init__`, and is several times as quick.

It is not for a class with a `cached_property`, whose old value would be copied too.
"""

from typing import TYPE_CHECKING

__all__ = ["replace"]

if TYPE_CHECKING:  # so that the fields' names and types are still checked
    from dataclasses import replace
else:

    def replace(original: object, /, **changes: object) -> object:
        copy = object.__new__(type(original))
        object.__setattr__(copy, "__dict__", vars(original) | changes)
        return copy

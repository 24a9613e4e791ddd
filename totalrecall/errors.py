"""Failures that a user can act on. Each message names the cause and the next step."""

import errno
from collections.abc import Mapping, Sequence
from typing import Any


class RecallError(Exception):
    """The base of every error that Total Recall raises on purpose."""


class InvalidInput(RecallError, ValueError):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")


def invalid_fields(errors: Sequence[Mapping[str, Any]]) -> InvalidInput:
    """Turn pydantic's list of errors into ours. The value is left out, as it may be a secret."""
    field = ".".join(map(str, errors[0]["loc"]))
    if not field:
        return InvalidInput("body", "must be a JSON object, sent as application/json.")
    return InvalidInput(field, f"{errors[0]['msg']}.")


def explain_os_error(error: OSError, place: object) -> str:
    """Explain a failed file operation. `place` stands in where the error names no file."""
    remedies = dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), " Check its permissions.")
    remedies |= dict.fromkeys((errno.ENOSPC, errno.EDQUOT), " Free some space.")
    return f"{error.filename or place}: {error.strerror or error}.{remedies.get(error.errno or 0, '')}"


class NotFound(RecallError, LookupError):
    pass


class EditedMeanwhile(RecallError):
    """Saving would overwrite a change that the caller has not seen."""


class NameTaken(RecallError):
    def __init__(self, name: str, holder: str) -> None:
        super().__init__(f"A context called {name} exists already. Choose another name, or edit that one.")
        self.holder = holder  # its id


class AmbiguousProject(InvalidInput):
    def __init__(self, name: str, candidates: list[str]) -> None:
        super().__init__("project", f"{name!r} could be {' or '.join(candidates)}. Use one of these names.")
        self.candidates = candidates


class StoreUnavailable(RecallError):
    """The database cannot be used right now. Whatever was being written may be tried again."""


class StoreClosed(StoreUnavailable):
    """Also how work that is under way learns that its process is stopping."""


class DatabaseDamaged(StoreUnavailable):
    pass


class OriginalDatabase(StoreUnavailable):
    def __init__(self) -> None:
        super().__init__("This is Total Recall 4's database. Open it once without skip_migrations to adopt it.")


class SchemaTooNew(StoreUnavailable):
    def __init__(self, found: int, known: int) -> None:
        super().__init__(f"This database is version {found}; this release reads up to {known}. Upgrade Total Recall.")


class WorkerUnavailable(RecallError):
    pass

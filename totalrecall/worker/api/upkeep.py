"""Routes for backups, retention, jobs and notifications."""

from flask import Response
from pydantic import BaseModel, Field

from totalrecall.operations.results import JobRecord, Notice
from totalrecall.operations.system import DismissNotice, ListNotices, state_of_upkeep
from totalrecall.operations.upkeep import BackUp, Expire, backups_in
from totalrecall.operations.wire import CamelCase
from totalrecall.times import to_datetime, to_iso
from totalrecall.worker.api.common import ById, OptionalBody, blueprint, respond, returns
from totalrecall.worker.state import core

api = blueprint("upkeep")

Counts = dict[str, int]


class Done(CamelCase):
    success: bool = True


class BackupRow(CamelCase):
    filename: str
    timestamp: str
    timestamp_epoch: int
    schema_version: int
    stats: Counts
    file_path: str


class BackupList(CamelCase):
    backups: list[BackupRow]
    total: int
    backup_dir: str


class BackedUp(Done):
    filename: str
    timestamp: str
    stats: Counts
    rotated: int


class Restoring(BaseModel):
    file: str = Field(description="A backup's bare file name.")


class WasRestored(Done):
    restored_from: str
    timestamp: str
    message: str


class Preview(CamelCase):
    dry_run: bool = True
    config: Counts
    would_delete: Counts


class Applied(Done):
    config: Counts
    deleted: Counts


class Cleanup(OptionalBody):
    max_age_days: int = Field(90, ge=7, le=730)
    dry_run: bool = False


class CleanedUp(Done):
    dry_run: bool
    max_age_days: int
    deleted: Counts | None
    would_delete: Counts | None


def _as_config(ages: Counts) -> Counts:
    return {f"{name}MaxAgeDays": days for name, days in (ages | {"knowledge": 0}).items()}


@api.get("/api/backup/list", responses={200: BackupList})
def list_backups() -> Response:
    """Backups, newest first."""
    rows = [
        BackupRow(
            filename=backup.path.name,
            timestamp=to_iso(to_datetime(backup.created_at)),
            timestamp_epoch=backup.created_at,
            schema_version=backup.schema_version,
            stats=backup.stats,
            file_path=str(backup.path),
        )
        for backup in backups_in(core().home).all()
    ]
    return respond(BackupList(backups=rows, total=len(rows), backup_dir=str(core().home.backups)))


@api.post("/api/backup/create", responses={200: BackedUp})
def create_backup() -> Response:
    """Back up now."""
    backup, rotated = BackUp().run(core())
    timestamp = to_iso(to_datetime(backup.created_at))
    return respond(BackedUp(filename=backup.path.name, timestamp=timestamp, stats=backup.stats, rotated=rotated))


@api.post("/api/backup/restore", responses={200: WasRestored})
def restore_backup(body: Restoring) -> Response:
    """Check a backup, save the current state, and restore it."""
    backups = backups_in(core().home)
    restored = backups.restore(backups.named(body.file))
    message = f"Restored. What the database held until now is in {restored.previous}."
    return respond(WasRestored(restored_from=body.file, timestamp=to_iso(to_datetime(core().clock())), message=message))


@api.get("/api/retention/preview", responses={200: Preview})
def preview_retention() -> Response:
    """What the retention settings would delete."""
    ages, counts = Expire(dry_run=True).run(core())
    return respond(Preview(config=_as_config(ages), would_delete=counts))


@api.post("/api/retention/apply", responses={200: Applied})
def apply_retention() -> Response:
    """Delete by the retention settings. Knowledge is exempt."""
    ages, counts = Expire().run(core())
    return respond(Applied(config=_as_config(ages), deleted=counts))


@api.post("/api/retention/cleanup", responses={200: CleanedUp})
def clean_up(body: Cleanup) -> Response:
    """Delete everything but knowledge that is older than one age."""
    _, counts = Expire(days=body.max_age_days, dry_run=body.dry_run).run(core())
    deleted, would_delete = (None, counts) if body.dry_run else (counts, None)
    return respond(CleanedUp(**body.model_dump(), deleted=deleted, would_delete=would_delete))


@api.get("/api/jobs", responses=returns(list[JobRecord], "JobRecords"))
def list_jobs() -> Response:
    """When each job last ran, and how it went."""
    return respond(state_of_upkeep(core()).jobs)


@api.get("/api/notices", responses=returns(list[Notice], "Notices"), doc_ui=False)
def list_notices() -> Response:
    return respond(ListNotices().run(core()))


@api.delete("/api/notices/<id>", doc_ui=False)
def notice_was_shown(path: ById) -> Response:
    DismissNotice(id=path.id).run(core())
    return respond(Done())

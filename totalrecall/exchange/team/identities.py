"""Which entry a file is, when it was written by hand and has no id of its own."""

import hashlib
import os
import unicodedata

from totalrecall.store import Store
from totalrecall.store.sharing import Repository


def common_id(file_name: str) -> str:
    """Return an id for a file that names none, the same on every machine."""
    return _id_from(unicodedata.normalize("NFC", file_name), file_name)


def _id_from(seed: str, file_name: str) -> str:
    digest = hashlib.sha256(os.fsencode(seed)).hexdigest()[:24]
    return f"ctx_{digest}" if file_name.startswith("contexts/") else digest


def local_id(store: Store, repository: Repository, file_name: str, given: str) -> str:
    """Return the global id that a file has on this machine.

    That is its common id, unless another repository here has a file of that name. Then it is made from the
    repository's name too, and stays so once a memory or the file itself has that id.
    """
    common, named = common_id(file_name), _id_from(f"{repository.name}/{file_name}", file_name)
    if given not in (common, named):
        return given
    sharing = store.sharing
    share = sharing.share_of(common)
    is_taken = (share and share.repository != repository.name) or (
        sharing.project_of_handwritten(common) not in (None, repository.project_id)
    )
    has_named = store.memories.is_known(named) or sharing.share_of(named)
    gid = named if is_taken or has_named or (given == named and not share) else common
    sharing.note_handwritten(gid, repository.project_id, common, named)
    return gid

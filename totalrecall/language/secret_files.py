"""Which files hold secrets, by their names."""

import re
from pathlib import PurePosixPath

from totalrecall.language.secret_names import sensitivity_of

_KNOWN = re.compile(
    r"(?:^|/)(?:\.env(?!\.?(?:[\w-]+\.)?(?:example|sample|template|dist))[^/]*|[^/]*\.(?:env|pem|key|p12|tfvars|secrets?)"
    r"|id_(?:rsa|ed25519|ecdsa)|\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|dev\.vars|htpasswd)"
    r"|credentials(?:\.json)?|\.?secrets?\.(?:ya?ml|json|toml|ini|properties))$"
)
_PLAIN_TEXT = ("", ".txt", ".dat", ".pass", ".pw", ".token")


def is_secret_file(path: str) -> bool:
    """Return whether all the values in a file are secrets: `.env`, `secrets/db.txt`, `admin-password`."""
    file = PurePosixPath(path.replace("\\", "/"))
    if _KNOWN.search(str(file)):
        return True
    name = file.stem.lstrip(".")
    is_named_so = sensitivity_of(name.removesuffix("s")) in ("password", "secret") and name not in ("pass", "tokens")
    is_kept_so = file.parent.name.lstrip(".").lower() in ("secrets", "secret", "credentials") and name != "README"
    return file.suffix.lower() in _PLAIN_TEXT and (is_named_so or is_kept_so or file.suffix in _PLAIN_TEXT[3:])

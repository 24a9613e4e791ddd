"""What a name says of its value."""

import re
from functools import lru_cache
from typing import Literal

from totalrecall.language.words import humps

# A `password` can be any word; a `secret` is no plain word; `maybe` counts if the value looks generated.
Sensitivity = Literal["password", "secret", "maybe"]

CUES = ("pass", "pw", "secret", "token", "key", "cred", "auth")  # every such name holds one
IN_A_NAME = "(?i)pass(?:[^ei]|$)|pw|secret|token|key|cred|auth(?:[^eo]|ol|$)"  # the same, but for "passed" and "author"

_PASSWORD = re.compile(
    r"(?:^|_)(?:\w*(?:password|passwd|passphrase|passcode|passwort)|\w+_pwd?|masterauth"
    r"|(?:db|user|admin|root|smtp|ssh|store|key|require)?pass|pw)$"
)
_SECRET = re.compile(
    r"(?:secret|token|credentials?|(?:api|access|secret|private|priv|signing|encryption|license|master"
    r"|account|auth|client|app|service|subscription|session|role)_?key(?:_base|_data)?)$"
)
_STAGE = re.compile(r"(?:_(?:prod|production|dev|test|staging|live|old|new|value|v?\d+)){1,3}$")
_PLAIN_KEY = re.compile(
    r"(?:primary|foreign|public|sort|cache|partition|hash|range|unique|id|map|index|storage|idempotency)_key$"
    r"|(?:next|page|max|pad|eos|bos|unk|sep|cls|mask|cancellation|continuation|first|last)_(?:token|pass)$"
)
_QUALIFIED = re.compile(r"(?:^|_)(?:password|secret|token|api_?key)s?(?:_|$)")
_ABOUT_ONE = re.compile(r"_(?:id|name|file|path|dir|url|uri|arn|ref|hash|sha\d*|digest|type|address|version|prefix)s?$")


@lru_cache(4096)
def sensitivity_of(name: str) -> Sensitivity | None:
    words = re.sub(r"[_.-]+", "_", "_".join(humps(name[-120:]))).strip("_").lower()
    words = _STAGE.sub("", words)
    if _PLAIN_KEY.search(words):
        return None
    if _PASSWORD.search(words):
        return "password"
    if _SECRET.search(words) or name == "Pwd" or (name.isupper() and words.endswith("_key")):
        return "secret"
    if words.rpartition("_")[2] in ("key", "auth", "creds") or name == "pwd":
        return "maybe"
    return "maybe" if _QUALIFIED.search(words) and not _ABOUT_ONE.search(words) else None

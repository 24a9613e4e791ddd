"""Describing an error for a log, without the secrets that its text may quote."""

from totalrecall.errors import InvalidInput
from totalrecall.memory.redaction import redact


def describe_failure(error: Exception) -> str:
    return redact(str(error) if isinstance(error, InvalidInput) else repr(error))[:300]

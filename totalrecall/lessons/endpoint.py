"""Asking an OpenAI-compatible server, such as Ollama or llama.cpp, for the lessons in a digest."""

from typing import Literal
from urllib.parse import urlsplit

import httpx
from pydantic import BaseModel, ValidationError

from totalrecall.errors import RecallError
from totalrecall.lessons.digests import WHAT_TO_KEEP
from totalrecall.lessons.saving import MAX_CUE, MAX_CUES, MAX_TEXT, NewLesson
from totalrecall.memory.redaction import redact
from totalrecall.network import advice_on, client_options
from totalrecall.settings import Settings

SECONDS = 300  # a small machine's model is slow
_MOST_LESSONS = 5
_INSTRUCTIONS = (
    f"You read a digest of a coding session, and write down its lessons. {WHAT_TO_KEEP}\n"
    'Answer with JSON alone: {"lessons": [{"kind", "text", "commands", "files", "errors", "topics"}]}. The text has at'
    " most 200 characters. The other four are lists of cues on which the lesson is recalled: how a shell command"
    " begins, paths or globs, words of an error, and words that a request would have."
)


class UnusableAnswer(RecallError):
    pass


class _Lesson(BaseModel):
    kind: Literal["preference", "pitfall", "fact"]
    text: str
    commands: list[str] = []
    files: list[str] = []
    errors: list[str] = []
    topics: list[str] = []


class _Answer(BaseModel):
    lessons: list[_Lesson]


def lessons_in(digest: str, settings: Settings) -> list[NewLesson]:
    """Return the lessons that the server finds in a digest. What is past our limits is left out."""
    answer = _complete(redact(digest), settings)  # again, as a record may have been stored by an earlier release
    try:
        found = _Answer.model_validate_json(answer[answer.find("{") : answer.rfind("}") + 1]).lessons
    except ValidationError:
        raise UnusableAnswer("The model did not answer with a list of lessons. Try another lessons.model.") from None

    def cues(given: list[str]) -> list[str]:
        return [cue for cue in given if len(cue) <= MAX_CUE][:MAX_CUES]

    return [
        NewLesson(
            kind=one.kind,
            text=one.text,
            commands=cues(one.commands),
            files=cues(one.files),
            errors=cues(one.errors),
            topics=cues(one.topics),
        )
        for one in found[:_MOST_LESSONS]
        if len(one.text.strip()) > 0 and len(one.text) <= MAX_TEXT
    ]


def _complete(digest: str, settings: Settings) -> str:
    base = settings.lessons_endpoint.rstrip("/").removesuffix("/chat/completions")
    url = f"{base if urlsplit(base).path else f'{base}/v1'}/chat/completions"
    request = {
        "model": settings.lessons_model,
        "messages": [{"role": "system", "content": _INSTRUCTIONS}, {"role": "user", "content": digest}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "lessons", "schema": _Answer.model_json_schema()},
        },
        "stream": False,
    }
    headers = {"Authorization": f"Bearer {settings.lessons_key}"} if settings.lessons_key else {}
    try:
        with httpx.Client(timeout=SECONDS, **client_options(url)) as client:
            response = client.post(url, json=request, headers=headers)
    except httpx.TimeoutException:
        raise RecallError(f"{url} gave no answer in {SECONDS} seconds. Try a smaller lessons.model.") from None
    except httpx.HTTPError as error:
        raise RecallError(
            f"{url} cannot be reached. Start it, or correct lessons.endpoint.{advice_on(error)}"
        ) from None
    if not response.is_success:
        raise RecallError(f"{url} answered {response.status_code}. Check lessons.model and lessons.key.")
    try:
        return str(response.json()["choices"][0]["message"]["content"])
    except (ValueError, LookupError, TypeError):
        raise RecallError(
            f"{url} does not answer as an OpenAI-compatible server does. Check lessons.endpoint."
        ) from None

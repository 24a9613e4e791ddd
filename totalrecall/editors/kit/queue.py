"""Prompts that were typed while the assistant was at work, as Claude Code's transcripts tell of them."""

from totalrecall.editors.kit.payloads import Json, decoded, string, text_of


class PromptQueue:
    """One that waits for the turn's end becomes an ordinary prompt. One that is `remove`d went into the turn itself."""

    def __init__(self) -> None:
        self._waiting: list[str] = []

    def delivered_by(self, operation: Json) -> list[str]:
        text = text_of(operation.get("content")).strip()
        match string(operation, "operation"):
            case "enqueue" if text and not text.startswith("/") and isinstance(decoded(text), str):
                self._waiting.append(text)  # neither a command nor a background task's report
            case "popAll":  # taken back to be edited
                self._waiting.clear()
            case "remove":
                delivered = [waiting for waiting in self._waiting if waiting == text or not text]
                self._waiting = [waiting for waiting in self._waiting if waiting not in delivered]
                return delivered if string(operation, "reason") in ("", "absorbed_mid_turn") else []
        return []

    def note_prompt(self, text: str) -> None:
        self._waiting = [waiting for waiting in self._waiting if waiting not in text]

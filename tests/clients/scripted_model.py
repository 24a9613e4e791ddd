"""A model on loopback that answers from a script."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.clients import model_apis

SIDE_REPLY = {"text": "Summary: scripted reply to a housekeeping request."}


def user_text(body: dict) -> list[str]:
    """The plain text of each user message in any of the APIs, without tool results."""
    found = []
    for message in body.get("messages") or body.get("input") or body.get("contents") or []:
        if isinstance(message, dict) and message.get("role") == "user":
            parts = message.get("content") or message.get("parts") or []
            if isinstance(parts, str):
                parts = [{"text": parts}]
            found.append("\n".join(part.get("text", "") for part in parts))
    return found


class ScriptedModel(ThreadingHTTPServer):
    """Answers one session's requests from its script and records each of them."""

    def __init__(self, step: dict, log: Path):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turns = list(step.get("turns", []))
        self.routes = {route["when"]: list(route["turns"]) for route in step.get("routes", [])}
        self.first_main: dict | None = None
        self.lock = threading.Lock()
        self.log = log
        log.write_text("")

    def next_turn(self, path: str, body: dict) -> dict:
        with self.lock:
            texts = user_text(body)
            route = next((key for key in self.routes if any(key in t for t in texts)), None)
            if "count" in path.lower() or not body:
                lane, queue = "other", []
            elif route is not None:
                lane, queue = f"route:{route}", self.routes[route]
            elif body.get("tools") or "input" in body:
                lane, queue = "main", self.turns
                self.first_main = self.first_main or body
            else:
                lane, queue = "side", [SIDE_REPLY]
            with self.log.open("a") as log:
                record = {"time": time.time(), "path": path, "lane": lane, "body": body}
                log.write(json.dumps(record) + "\n")
            return queue.pop(0) if queue else {"text": "Done."}


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(raw or b"{}")
        turn = self.server.next_turn(self.path, body)
        time.sleep(turn.get("delay", 0))
        path = self.path.partition("?")[0]
        if path.endswith(("/count_tokens", ":countTokens")):
            tokens = len(raw) // 4
            self.send_json({"input_tokens": tokens, "totalTokens": tokens})
        elif path.endswith("/messages"):
            message = model_apis.anthropic_message(turn, body.get("model", "mock"))
            if body.get("stream"):
                self.send_events(model_apis.anthropic_events(message))
            else:
                self.send_json(message)
        elif path.endswith("/chat/completions"):
            completion = model_apis.chat_completion(turn, body.get("model", "mock"))
            if body.get("stream"):
                self.send_events(model_apis.chat_events(completion), last="data: [DONE]\n\n")
            else:
                self.send_json(completion)
        elif path.endswith("/responses"):
            self.send_events(model_apis.responses_events(turn))
        elif path.endswith(":streamGenerateContent"):
            self.send_events([model_apis.gemini_reply(turn)])
        elif path.endswith(":generateContent"):
            self.send_json(model_apis.gemini_reply(turn))
        else:
            self.send_json({"error": {"message": "not mocked"}}, 404)

    def do_GET(self):
        self.server.next_turn(self.path, {})
        self.send_json({"error": {"message": "not mocked"}}, 404)

    def send_json(self, value: dict, status: int = 200):
        self.send(status, "application/json", json.dumps(value))

    def send_events(self, events, last: str = ""):
        frames = [
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in events
        ]
        self.send(200, "text/event-stream", "".join(frames) + last)

    def send(self, status: int, content_type: str, text: str):
        data = text.encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass

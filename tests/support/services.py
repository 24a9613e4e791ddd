"""Slack's and GitHub's side, on loopback, as strict as their documentation says they are."""

import html
import re
import time
from contextlib import contextmanager

from flask import Flask, request
from werkzeug.serving import make_server

from tests.support import running

TOKEN = "made-up-token-55aa66bb"
HOOK = "/services/T0/B0/madeUpSecret7731"


class Services:
    def __init__(self):
        self.url, self.arrivals, self.posts, self.comments = "", [], [], {}
        self.refusals = []  # the answers to the next requests
        self.loses_answers = 0  # it takes so many comments, and answers 502
        self.app = app = Flask(__name__)
        app.before_request(self._check)
        app.post(HOOK)(self._post)
        app.route("/api/v3/repos/acme/shop/issues/<int:issue>/comments", methods=["GET", "POST"])(self._of_issue)
        app.patch("/api/v3/repos/acme/shop/issues/comments/<int:number>")(self._write)

    def _check(self):
        self.arrivals.append(time.monotonic())
        if self.refusals:
            return self.refusals.pop(0)
        if request.path.startswith("/api/") and request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return {"message": "Bad credentials"}, 401
        return None if request.headers.get("User-Agent") else ("", 403)

    def _post(self):
        message, limits = request.get_json(), {"header": 150, "section": 3000}
        texts = [(block["text"]["text"], limits[block["type"]]) for block in message["blocks"]]
        if len(texts) > 50 or not all(0 < len(text.encode("utf-16-le")) // 2 <= limit for text, limit in texts):
            return "invalid_blocks", 400
        everything = "\n".join([message["text"], *(text for text, _ in texts)])
        is_live = re.search("<.*>", everything) or any(b["text"]["type"] != "plain_text" for b in message["blocks"])
        self.posts.append("A MENTION OR LINK" if is_live else html.unescape(everything))
        return "ok"

    def _of_issue(self, issue):
        if request.method == "POST":
            number = len(self.comments) + 1
            self.comments[number] = {"id": number, "issue": issue}
            answer, self.loses_answers = self._write(number), self.loses_answers - 1
            return ({"message": "Bad gateway"}, 502) if self.loses_answers >= 0 else (answer, 201)
        size, page = min(request.args.get("per_page", 30, int), 100), request.args.get("page", 1, int)
        found = [comment for comment in self.comments.values() if comment["issue"] == issue]
        link = {"Link": f'<{request.base_url}?page={page + 1}>; rel="next"'} if len(found) > size * page else {}
        return found[size * (page - 1) : size * page], link

    def _write(self, number):
        if number not in self.comments:
            return {"message": "Not Found"}, 404
        if not 0 < len(body := request.get_json()["body"]) <= 65_536:
            return {"message": "Validation Failed"}, 422
        self.comments[number]["body"] = body
        return self.comments[number]


@contextmanager
def serving():
    services = Services()
    server = make_server("127.0.0.1", 0, services.app)
    services.url = f"http://127.0.0.1:{server.server_port}"
    with running(server):
        yield services

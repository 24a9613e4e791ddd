"""What is said of real sessions, against labels that a model made: their stories, their rules and questions on them."""

import re
from collections import defaultdict

from tests.benchmarks.datasets import json_lines, unpack_sessions
from tests.support import git
from tests.support.sessions import Session
from totalrecall.capture.survey import by_urgency
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.mcp.toolbox import Call, Caller
from totalrecall.mcp.tools import run_tool
from totalrecall.model.records import Scope
from totalrecall.operations.searching import Search
from totalrecall.projects.checkout import Checkout
from totalrecall.recall.unasked import waits_in_inbox
from totalrecall.story.summaries import rendered

OPENED = 5
SHORT = 3  # words
EVERYTHING = 1_000_000


def words(text):
    return " " + " ".join(re.findall(r"[^\W_]+", text.lower())) + " "


def quotes_any(text, quotations):
    said = words(text)
    return any(words(quotation) in said for quotation in quotations)


def judge_stories(core, labels):
    stored = core.store.memories.newest(Scope(kinds=("summary",)), 1000)
    summaries = {summary.session: rendered(core.store, summary) for summary in stored}
    for label in labels:
        summary = summaries.get(label["session"].partition("/")[2])
        title, steps = (words(summary.title[:120]), summary.details.next_steps) if summary else ("", "")
        yield "title names the work", sum(f" {word[:5]}" in title for word in label["topic"]) >= 2
        if label["ended_failing"] is not None:
            yield f"{'true' if label['ended_failing'] else 'false'} failure reported", "Still failing" in steps
        if label["left_open"]:
            yield "open work carried over", quotes_any(steps, label["left_open"])


def judge_rules(core, labels):
    def stated_by(memory):
        said = words(memory.content)
        return [label for label in labels if said in words(label["quote"]) or words(label["quote"]) in said]

    asked = (question.memory for question in core.reviewing.questions(None) if not question.older)
    offered = [memory for memory in asked if memory.type == "constraint"]
    for memory in offered:
        yield "offered rule is a rule", bool(stated_by(memory))
        if not waits_in_inbox(core.store, memory):
            yield "briefed rule is a rule", bool(stated_by(memory))
    found = {label["gist"] for memory in offered for label in stated_by(memory)}
    for gist in {label["gist"] for label in labels if label["label"] == "rule"}:
        yield "rule offered for review", gist in found


def judge_searches(core, checkout, questions):
    call = Call(core, Caller(folder=str(checkout)))
    stored = words("\n".join(memory.content for memory in core.store.memories.newest(Scope(), EVERYTHING)))
    replies = [run_tool("search", {"query": question["question"]}, call) for question in questions]
    for question, reply in zip(questions, replies, strict=True):
        hits = Search(project=call.project(None), query=question["question"]).run(core)
        yield "answer stored", any(words(key) in stored for key in question["keys"])
        yield "right session first", [hit.memory.session for hit in hits[:1]] == [question["session"]]
        yield "answer in first reply", quotes_any(reply, question["keys"])
    for question, reply in zip(questions, replies, strict=True):  # last, as opening counts as a use
        ids = list(dict.fromkeys(map(int, re.findall(r"(?m)^\W*#(\d+)", reply))))[:OPENED]
        pages = [run_tool("get_observations", {"ids": [memory_id]}, call) for memory_id in ids]
        yield "answer after opening five", quotes_any("\n".join([reply, *pages]), question["keys"])


def judge_prompts(core, checkout, questions, foreign):
    for question in questions:
        told = Session.in_process(core, checkout).prompt(question["task"])
        yield "answer told at a task", quotes_any(told, question["keys"])
    for question in foreign:
        yield "speaks at another repository's task", bool(Session.in_process(core, checkout).prompt(question["task"]))


def judge_short_prompts(core, checkout):
    """The sessions' own "yes" and "go on", picked by their length alone."""
    prompts = {memory.content.strip() for memory in core.store.memories.newest(Scope(kinds=("prompt",)), EVERYTHING)}
    for prompt in sorted(prompt for prompt in prompts if len(prompt.split()) <= SHORT):
        yield "speaks at a short prompt", bool(Session.in_process(core, checkout).prompt(prompt))


def questions_of(labels):
    return [
        question | {"session": label["session"].partition("/")[2]}
        for label in labels
        for question in label["questions"]
    ]


def judge_repository(name, data, folder):
    labels = json_lines(data / "sessions.jsonl")
    own = [label for label in labels if label["session"].startswith(f"{name}/")]
    foreign = questions_of(label for label in labels if label not in own)[::3]
    rules = [label for label in json_lines(data / "rules.jsonl") if label["repository"] == name]
    git(folder, "init", "-q", "-b", "main", checkout := folder / name)
    files = unpack_sessions(data / f"{name}.tar.xz", folder / f"{name}-transcripts", checkout)
    with Core(Home(folder / f"{name}-data")) as core:
        core.history.read([glance.path for glance in by_urgency(files, Checkout.at(str(checkout)))])
        assert core.indexer.start()
        while core.indexer.embed_waiting(500):
            pass
        yield from judge_stories(core, own)
        yield from judge_rules(core, rules)
        yield from judge_searches(core, checkout, questions_of(own))
        yield from judge_prompts(core, checkout, questions_of(own), foreign)
        yield from judge_short_prompts(core, checkout)


def run(folder, options):
    data, results = options.data / "real-sessions", defaultdict(lambda: defaultdict(list))
    names = sorted({label["session"].partition("/")[0] for label in json_lines(data / "sessions.jsonl")})
    for name in names:
        for measure, held in judge_repository(name, data, folder):
            results[measure][name].append(held)
            results[measure]["all"].append(held)
    print(f"{'':38}", *(f"{name:>11}" for name in [*names, "all"]))
    for measure, cases in results.items():
        print(f"{measure:38}", *(f"{sum(cases[name]):4} of {len(cases[name]):3}" for name in [*names, "all"]))

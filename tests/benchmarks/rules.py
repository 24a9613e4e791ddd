"""Noticing standing rules in real sessions, against labels that a model made."""

import re
import tarfile

from tests.benchmarks.datasets import json_lines
from totalrecall.capture.history import find_transcripts
from totalrecall.core import Core
from totalrecall.home import Home
from totalrecall.recall.standing import waits_in_inbox


def words(text):
    return " " + " ".join(re.findall(r"[^\W_]+", text.lower())) + " "


def states(memory, label):
    said, quoted = words(memory.content), words(label["quote"])
    return said in quoted or quoted in said


def noticed_in(archive, folder):
    """The rules that are offered for review, and those of them that are briefed."""
    with tarfile.open(archive) as transcripts:
        transcripts.extractall(folder / "transcripts", filter="data")
    with Core(Home(folder / "data")) as core:
        core.history.read(find_transcripts([folder / "transcripts"]), folder.name, (), id)
        asked = (question.memory for question in core.reviewing.questions(None) if not question.older)
        offered = [memory for memory in asked if memory.type == "constraint"]
        return offered, [memory for memory in offered if not waits_in_inbox(core.store, memory)]


def run(folder, options):
    sessions = options.data / "real-sessions"
    labels = json_lines(sessions / "rules.jsonl")
    for name in sorted({label["repository"] for label in labels}):
        own = [label for label in labels if label["repository"] == name]
        offered, briefed = noticed_in(sessions / f"{name}.tar.xz", folder / name)
        true = [memory for memory in offered if any(states(memory, label) for label in own)]
        rules = {label["gist"] for label in own if label["label"] == "rule"}
        found = rules & {label["gist"] for label in own if any(states(memory, label) for memory in offered)}
        print(
            f"{name}: {len(found)} of {len(rules)} rules offered; {len(true)} of {len(offered)} offered and "
            f"{sum(memory in true for memory in briefed)} of {len(briefed)} briefed are rules"
        )

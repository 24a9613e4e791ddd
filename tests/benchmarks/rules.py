"""Noticing standing rules: in real prompts, and planted among them. All labels are model-labelled."""

import random

from tests.benchmarks.datasets import json_lines
from tests.support import DATA
from tests.support.sessions import CLAUDE
from totalrecall.editors.events import Prompted
from totalrecall.editors.kit.jsonl import JsonLines
from totalrecall.story.statements import notice


def public_prompts(data):
    files = sorted((data / "transcripts/public").rglob("*.jsonl"))
    events = (event for file in files for event in CLAUDE.reader(CLAUDE.name, file, 0).read(JsonLines(file)))
    return list(dict.fromkeys(event.action.text for event in events if isinstance(event.action, Prompted)))


def noticed(text):
    return [statement.text for statement in notice(text, by_user=True)]


def run(folder, options):
    prompts, chance = public_prompts(options.data), random.Random(0)
    found = [text for prompt in prompts for text in noticed(prompt)]
    print(f"Noticed in {len(prompts)} public prompts: {len(found)}", *found, sep="\n  ")
    for file in sorted((DATA / "rules").iterdir()):
        lines = json_lines(file)
        rules, others = ([line["text"] for line in lines if line["rule"] == wanted] for wanted in (True, False))
        alone = sum(bool(noticed(rule)) for rule in rules)
        planted = sum(any(text in rule for text in noticed(f"{chance.choice(prompts)}\n\n{rule}")) for rule in rules)
        false = sum(bool(noticed(text)) for text in others)
        print(
            f"{file.stem}: of {len(rules)} rules, {alone} found alone and {planted} after a public prompt; "
            f"{false} of {len(others)} look-alikes taken for rules; precision {alone / (alone + false):.2f}"
        )

"""How often a prompt is answered with memories: its own repository's queries, and the other's."""

import random
import uuid
from collections import defaultdict
from statistics import mean

from tests.benchmarks import datasets
from tests.support.sessions import Session
from totalrecall.model.records import Scope

REPOSITORIES = ("flask", "sqlite-utils")
SMALL = 20


def tally(results, size, corpus, folder, groups):
    core = corpus.memory._core  # the hook's path is not part of the SDK
    for group, questions in groups.items():
        for question in questions:
            session = Session.in_process(core, folder)
            told = session.prompt(question.text)
            results[size, group].append((question.held_out, bool(told)))
            if group == "own" and told:
                ids = [item.id for item in corpus.memory.get_injections(1)[0].memories]
                results[size, "own, with its commit"].append(
                    (question.held_out, any(corpus.labels.get(told_id) in question.relevant for told_id in ids))
                )
            # Later prompts must find only the commits.
            for memory in core.store.memories.newest(Scope(session_id=core.store.sessions.with_key(session.id).id), 9):
                with core.store.transaction():
                    core.writer.delete(memory)


def run(folder, options):
    results, chance = defaultdict(list), random.Random(0)
    questions = datasets.commit_questions(options.data)
    ids = [commit["id"] for commit in datasets.json_lines(options.data / "commit-recall/memories.jsonl")]
    for name in REPOSITORIES:
        (project := folder / name).mkdir()
        commits = [commit for commit in ids if datasets.repository_of(commit) == name]
        own = [q for q in questions if datasets.repository_of(min(q.relevant)) == name]
        other = [q for q in questions if q not in own]

        def store(kept, project=project):
            return datasets.commits(
                options.data, folder / uuid.uuid4().hex, str(project), set(kept).__contains__
            ).embed()

        tally(results, "whole", store(commits), project, {"own": own, "other": other})
        for start in range(0, len(own), SMALL // 2):
            asked = own[start : start + SMALL // 2]
            kept = {min(question.relevant) for question in asked}
            kept |= set(chance.sample(commits, SMALL - len(kept)))
            groups = {"own": asked, "other": chance.sample(other, 10)}
            tally(results, f"{SMALL} memories", store(kept), project, groups)
    print(f"{'Share of prompts answered':40} all   tuned on  held out")
    for (size, group), spoken in sorted(results.items(), reverse=True):
        shares = [mean(spoke for held_out, spoke in spoken if held_out in part) for part in ((0, 1), (0,), (1,))]
        print(f"{size + ', ' + group:40}", "     ".join(f"{share:.3f}" for share in shares), f"of {len(spoken)}")

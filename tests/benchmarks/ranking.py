"""Search quality on the public sets, through the SDK with default settings, beside plain BM25."""

import os
from statistics import mean

from tests.benchmarks import datasets


def rank_of(labels, wanted):
    return next((rank for rank, label in enumerate(labels, 1) if label in wanted), float("inf"))


def ask(corpora, method):
    return [(question, getattr(corpus, method)(question.text)) for corpus in corpora for question in corpus.questions]


def figures(answers):
    ranks = [rank_of(labels, question.relevant) for question, labels in answers]
    text = (
        f"{mean(r <= 1 for r in ranks):.3f} {mean(r <= 5 for r in ranks):.3f} {mean((r <= 10) / r for r in ranks):.3f}"
    )
    newer = [rank_of(labels, q.relevant) < rank_of(labels, q.obsolete) for q, labels in answers if q.obsolete]
    return f"{text} {sum(newer)}/{len(newer)}" if newer else text


def show(name, answers):
    parts = (answers, *([pair for pair in answers if pair[0].held_out == held_out] for held_out in (False, True)))
    print(f"{name:32}", " | ".join(f"{figures(part):21}" for part in parts), flush=True)


def run(folder, options):
    print("hit@1, hit@5, MRR@10, and how often the replacement outranks the obsolete chat")
    print(f"{'':32} {'all':21} | {'tuned on':21} | held out")
    sets = {
        "commit-recall": lambda: [datasets.commits(options.data, folder / "commits")],
        "locomo": lambda: datasets.locomo(options.data, folder / "locomo"),
        "amended-decisions": lambda: [datasets.amended(options.data, folder / "amended")],
    }
    models = os.environ["TOTALRECALL_MODEL_DIR"]
    for name, build in sets.items():
        os.environ["TOTALRECALL_MODEL_DIR"] = str(folder / "no-model")
        without_model = list(build())
        show(f"{name}, plain BM25", ask(without_model, "bm25"))
        show(f"{name}, no model", ask(without_model, "ours"))
        os.environ["TOTALRECALL_MODEL_DIR"] = models
        for corpus in without_model:
            corpus.reopen()
        show(name, ask([corpus.embed() for corpus in without_model], "ours"))

def test_signals_break_ties_but_never_bury_the_best_match(memory):
    best = memory.store_observation("note", "Refund rounding", "Refund rounding is half-even", created_at="2015-01-01")
    twins = [memory.store_observation("note", "Shipping", f"Fees {n}", created_at=f"2020-01-0{n}") for n in (1, 2)]
    favoured = memory.store_knowledge("constraint", "Refunds", "Ask finance first")
    for _ in range(50):
        memory.get_observations_by_ids([favoured, twins[0]])
    hits = memory.hybrid_search("refund rounding")
    assert [hit.id for hit in hits] == [best, favoured]
    assert {"semantic", "fts5", "recency", "frequency", "decay", "knowledge", "project", "branch"} <= set(
        hits[0].signals
    )
    assert [hit.id for hit in memory.hybrid_search("shipping")] == twins


def test_a_later_conversation_that_amends_a_rule_outranks_it(model, memory):
    memory.store_conversation_message(
        "a", "user", "Failed uploads are retried three times, with backoff.", created_at="2025-01-01"
    )
    memory.store_conversation_message(
        "b", "user", "Change of plan: failed uploads get a single retry.", created_at="2025-02-01"
    )
    assert [hit.session for hit in memory.hybrid_search("how many times are failed uploads retried")] == ["b", "a"]


def test_a_date_in_a_query_finds_that_day(memory):
    days = ("2023-05-08", "2023-05-20", "2023-06-08")
    ids = [
        memory.store_observation("note", "Deploy", f"Went well {'!' * n}", created_at=day) for n, day in enumerate(days)
    ]
    assert [hit.id for hit in memory.hybrid_search("the deploy on 8 May 2023")] == ids
    assert memory.hybrid_search("what happened in June")[0].id == ids[2]

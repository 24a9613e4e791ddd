def test_staleness_goes_by_content(memory, shop):
    file = shop / "shop/cart.py"
    memory.store_observation("note", "Tax", "It is 20", files=["shop/cart.py", "not/yet.py"])
    counts = []
    for change in (file.touch, lambda: file.write_text("TAX = 5"), lambda: file.write_text("TAX = 20\n"), file.unlink):
        change()
        counts.append(memory.detect_stale_observations())
    assert counts == [0, 1, 0, 1]
    assert memory.hybrid_search("tax")[0].signals["decay"] == 1

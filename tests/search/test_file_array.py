import numpy
import pytest

from totalrecall.search.file_array import BLOCK, FileArray


@pytest.mark.parametrize("folder", ["data", "cannot-be-written"])
def test_it_gives_back_what_it_was_given_and_leaves_no_file(tmp_path, folder):
    (tmp_path / "data").mkdir()
    items, file_array = numpy.arange(3 * 5 * BLOCK // 2).reshape(3, -1), FileArray(tmp_path / folder)
    assert not list(file_array.blocks())
    for part in numpy.split(items, [1, BLOCK, BLOCK + 7], axis=1):
        file_array.extend(part)
        blocks = [block.copy() for block in file_array.blocks()]
    assert len(blocks) == (3 if folder == "data" else 1)
    assert numpy.array_equal(numpy.concatenate(blocks, axis=1), items)
    del file_array
    assert not list((tmp_path / "data").iterdir())

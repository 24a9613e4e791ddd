from functools import partial

import pytest

from totalrecall.capture.observations import describe
from totalrecall.editors.events import CommandRan
from totalrecall.memory.paths import relative_path

ROOT = "/srv/shop"


def note(line, folder="", output="", passed=True):
    relative = partial(relative_path, root=ROOT, folder=f"{ROOT}/{folder}")
    return describe(CommandRan(line, output, passed), relative, ROOT)


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("echo 'a > b.txt' >> c.txt 2> d.txt", ["c.txt"]),
        ("cat <<EOF | sudo tee -a a.conf\nx > y.txt\nEOF\nls > 'my list.txt'", ["a.conf", "my list.txt"]),
        ("cat > a.py <<EOF\n" + "x = 1\n" * 900 + "EOF\ncat > Makefile <<EOF\nall:\nEOF", ["a.py", "Makefile"]),
        ("sed -i '' 's/a.b/c.d/' a.py b.py && sed -i.bak -e s/x/y/ c.py", ["a.py", "b.py", "c.py"]),
        ("perl -pi -e 's/x/y/' a.py", ["a.py"]),
        ("git mv a.py b.py && mv c.py lib/", ["a.py", "b.py", "c.py", "lib/c.py"]),
        ("cp /tmp/a.py src && cp -r docs manual", ["src/a.py"]),
        ("git -C src rm a.py; git rm --cached b.py; rm -rf dist c.py *.pyc .git/index.lock", ["src/a.py", "c.py"]),
        ("pytest > run.log; ls > /dev/null; ls > $OUT; cd /etc; ls > a.txt; cd ~; ls > b.txt", []),
        (f"cd {ROOT}/src && (cd lib && rm a.py) && rm b.py", ["src/lib/a.py", "src/b.py"]),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_what_a_command_writes_is_changed(line, files):
    assert note(line).files_modified == files


@pytest.mark.parametrize("folder", ["", "src"], ids=["reported before the move", "reported after it"])
def test_a_move_to_a_folder_counts_once(folder):
    noted = note("cat setup.cfg && cd src && sed -i s/x/y/ a.py", folder)
    assert (noted.files_read, noted.files_modified) == (["setup.cfg"], ["src/a.py"])


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("sed -n 1,9p a.py; head -n 5 b.py; grep -A 2 cart.total c.py", ["a.py", "b.py", "c.py"]),
        ("pytest tests/test_a.py; ls a.py; git add b.py; wc -l c.py", []),
    ],
)
def test_a_file_is_read_when_it_is_shown_and_not_when_it_is_named(line, files):
    assert note(line).files_read == files


@pytest.mark.parametrize(("output", "files"), [("1 failed", ["a.py"]), ("sed: a.py: No such file or directory", [])])
def test_a_write_before_a_failing_check_counts(output, files):
    assert note("sed -i s/x/y/ a.py && pytest && rm b.py", output=output, passed=False).files_modified == files

from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from totalrecall.capture.observations import further_notes
from totalrecall.editors.events import CommandRan
from totalrecall.memory.paths import relative_path

ROOT = "/srv/shop"
RECEIPT = "[main 1a2b3c4] Round totals\n 2 files changed, 3 insertions(+)"
MESSAGE = "Round totals\n\nThe bank's file has two decimals."
SIGNED = f"{MESSAGE}\n\n🤖 Generated with [Tool](https://tool.example)\n\nCo-Authored-By: Tool <tool@example.com>"
ADDRESS = "https://github.example/acme/shop/pull/41"


def notes(line, output, passed=True, folder=ROOT):
    relative = partial(relative_path, root=ROOT, folder=folder)
    return list(further_notes(CommandRan(line, output, passed), relative, ROOT).values())


@pytest.mark.parametrize(
    "line",
    [
        f'git commit -m "{SIGNED}"',
        'git commit -am "Round totals" --message="The bank\'s file has two decimals."',
        f"git add -A && git commit -m \"$(cat <<'EOF'\n{SIGNED}\nEOF\n)\" && git push",
        f"git commit --amend -F - <<EOF\n{MESSAGE}\nEOF",
        f"cat <<EOF | git commit -F -\n{MESSAGE}\nEOF",
        f"cat > /tmp/m <<EOF\n{MESSAGE}\nEOF\ngit -c user.name=Ann -C ../shop-cart commit --file /tmp/m",
        f'text="{MESSAGE}"; git commit -m "$text"',
    ],
)
def test_a_commit_has_its_message_however_it_was_given(line):
    [commit] = notes(line, RECEIPT)
    assert (commit.type, commit.details.hash) == ("commit", "1a2b3c4")
    assert (commit.title, commit.content) == ("Round totals", MESSAGE)


@pytest.mark.parametrize("line", ["git commit --amend --no-edit", 'git commit -m "Round $WHAT"', "git commit -F m.txt"])
def test_git_says_the_subject_where_the_line_does_not(line):
    assert [commit.content for commit in notes(line, RECEIPT)] == ["Round totals"]


@pytest.mark.parametrize(
    ("line", "output", "passed", "hashes"),
    [
        ("git commit -m 'Round totals' && git push", f"{RECEIPT}\nerror: failed to push some refs", False, ["1a2b3c4"]),
        ("git commit -qm 'Round totals' && git push", "error: failed to push some refs", False, [""]),
        ("git commit -qm 'Round totals' && git log --oneline -1", "1a2b3c4 Round totals", True, ["1a2b3c4"]),
        ("git commit -qm 'Round totals'", "", True, [""]),
        ("git commit -m 'Round totals' | tail -1", " 1 file changed, 1 deletion(-)", True, [""]),
        ("git cherry-pick x; git commit -m 'Round totals'", f"[main 9999999] Other\n{RECEIPT}", True, ["1a2b3c4"]),
        ("git commit -m 'Round totals'", "husky - pre-commit script failed (code 1)", False, []),
        ("git commit -qm 'Round totals' || true", "nothing to commit, working tree clean", True, []),
        ("echo git commit -m 'Round totals'", RECEIPT, True, []),
        ("cd /tmp/try && git init && git commit -m 'Round totals'", RECEIPT, True, []),
    ],
)
def test_only_a_commit_that_was_made_is_noted(line, output, passed, hashes):
    assert [commit.details.hash for commit in notes(line, output, passed)] == hashes


@pytest.mark.parametrize("folder", [ROOT, f"{ROOT}/src"])
def test_each_commit_has_the_files_that_were_added_for_it_or_listed(folder):
    line = "cd src && git add a.py lib *.md && git commit -m 'Round totals' && git add b.py && git commit -m Tidy"
    output = f"{RECEIPT}\n create mode 100644 src/lib/c.py\n rename src/{{x => y}}/d.py (90%)\n[main 5d6e7f8] Tidy"
    files = [commit.files_read for commit in notes(line, output, folder=folder)]
    assert files == [["src/a.py", "src/lib/c.py", "src/y/d.py"], ["src/b.py"]]


def test_a_long_message_is_whole_and_redacted():
    body = "One more reason.\n" * 300
    [commit] = notes(f"git commit -m 'Round totals' -m '{body}DB_PASSWORD=not-a-real-pw'", RECEIPT)
    assert body in commit.content
    assert "not-a-real-pw" not in commit.content


@pytest.mark.parametrize(
    ("line", "address", "title"),
    [
        (f"gh pr create --base main --title Cents --body \"$(cat <<'EOF'\n{SIGNED}\nEOF\n)\"", ADDRESS, "Cents"),
        (f'cat > "$f" <<EOF\n{MESSAGE}\nEOF\ngh pr edit 41 --body-file "$f"', ADDRESS, "Pull request #41"),
        (f'glab mr create -t Cents -d "{MESSAGE}"', "https://lab.example/acme/shop/-/merge_requests/41", "Cents"),
    ],
)
def test_a_pull_request_has_its_number_title_and_body(line, address, title):
    [request] = notes(line, f"remote: https://github.example/acme/shop/pull/new/cents\n{address}\n")
    assert (request.type, request.details.number, request.details.url) == ("pull-request", "41", address)
    assert (request.title, request.content) == (title, MESSAGE)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("gh pr create -t Cents -b Why", f'a pull request for branch "cents" already exists:\n{ADDRESS}'),
        ("gh pr edit 41 --add-label money", ADDRESS),
        ("gh pr view 41 --json url -q .url", ADDRESS),
    ],
)
def test_other_talk_of_a_pull_request_makes_none(line, output):
    assert notes(line, output) == []


@given(st.lists(st.sampled_from(["git", "commit", "gh pr create", "cd", "..", "-C", "-m", "-F", "-", "$x", "&&", "("])))
def test_any_line_can_be_read(words):
    assert all(note.title for note in notes(" ".join(words), f"{RECEIPT}\n{ADDRESS}"))

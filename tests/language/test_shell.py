import shlex

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from totalrecall.language.shell import Redirection, Step, read_steps
from totalrecall.language.text import GAP

WORDS = st.lists(st.text(st.one_of(st.sampled_from(" \n\t'\"\\$`;&|<>(){}#=a1"), st.characters())), max_size=5)
SYNTAX = [*" \n\t\r'\"\\$`;&|<>(){}#=a2😀\0\ud800", "$(", "<<A", "\nA\n", "<<-", "[[ ", " ]]", "$'", "cat", "for", GAP]


def words_of(line):
    return [[step.program, *step.arguments] for step in read_steps(line)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cd api&&make||ls;pwd|wc & id", [["cd", "api"], ["make"], ["ls"], ["pwd"], ["wc"], ["id"]]),
        ("""grep "a|b" 'c;d' e\\ f '' ""x""", [["grep", "a|b", "c;d", "e f", "", "x"]]),
        (r'echo "\`a\` \$b \"c\" \d"', [["echo", r'`a` $b "c" \d']]),
        (r"printf $'a\n\'b'", [["printf", "a\n'b"]]),
        ("git add \\\n  a.py \\\n  b.py\nls", [["git", "add", "a.py", "b.py"], ["ls"]]),
        ("# don't; make\nls a#b # make", [["ls", "a#b"]]),
        ('ls "$(dirname "a b"; id)"/x `a; b` ${c:-d e}', [["ls", '$(dirname "a b"; id)/x', "`a; b`", "${c:-d e}"]]),
        ("diff <(sort a) b", [["diff", "<(sort a)", "b"]]),
        ("echo $((1<<2))\nls", [["echo", "$((1<<2))"], ["ls"]]),
        ("for f in a b; do if ! wc $f; then rm $f; fi; done", [["wc", "$f"], ["rm", "$f"]]),
        ("for ((i=0; i<3; i++)); do ls; done", [["ls"]]),
        ("[[ a > b && c ]] && ls", [["[[", "a > b && c"], ["ls"]]),
        ("case $1 in\n lint) ls;;\nesac", [["ls"]]),
        ("check() { ls; }", [["ls"]]),
        ("cd C:\\shop\\api; .\\run.ps1 `\r\n -Fast", [["cd", "C:\\shop\\api"], [".\\run.ps1", "-Fast"]]),
        ("echo 'cut; make", [["echo", "cut; make"]]),
        (f"ls{GAP}make it so'", [["ls"]]),
        (f"cat <<A\none{GAP}make\nA\nls", [["cat"], ["ls"]]),
        ("", []),
    ],
)
def test_a_line_is_split_as_the_shell_would(line, expected):
    assert words_of(line) == expected


def test_assignments_and_redirections_are_not_arguments():
    redirections = (Redirection(">", "my log"), Redirection("2>&", "1"), Redirection("<", "in"))
    assert read_steps('A=1 B="x y" make >"my log" C=2 2>&1 <in') == (
        Step("make", ("C=2",), (("A", "1"), ("B", "x y")), redirections),
    )


def test_each_here_document_goes_to_its_own_step():
    steps = read_steps("cat <<'A' > a.py && tee b <<-B; id\nit's \"one\nA)\nA\n\ttwo\n\tB\nls")
    assert [(step.program, step.here_document) for step in steps] == [
        ("cat", "it's \"one\nA)\n"),
        ("tee", "two\n"),
        ("id", None),
        ("ls", None),
    ]
    assert steps[0].redirections == (Redirection(">", "a.py"),)


@pytest.mark.parametrize("ending", ['\nEOF\n)"', '\nEOF)"', ""])
def test_a_commit_message_in_a_here_document_is_the_arguments_text(ending):
    message = 'Round 1) the "total"\n\nIt\'s `$5`; make test passes.'
    assert words_of(f"git commit -m \"$(cat <<'EOF'\n{message}{ending}") == [["git", "commit", "-m", message]]


def test_steps_in_brackets_are_told_apart_from_the_rest():
    cd, inside, outside, other = (step.subshell for step in read_steps("(cd api && make); ls; (pwd)"))
    assert cd == inside
    assert outside == 0
    assert other not in (0, inside)


@pytest.mark.parametrize("piece", ["(", "$(", '"$(', "a|", "<<A ", "${", "[[ ", "((", "a=(", "`", "\\"])
def test_endless_repetition_does_not_hide_what_came_before(piece):
    assert read_steps("ls\n" + piece * 20_000)[0] == Step("ls")


@seed(13)
@given(st.lists(WORDS, min_size=1, max_size=3), st.sampled_from([" && ", ";", "\n", "|"]))
def test_quoted_words_come_back_as_they_were(argument_lists, separator):
    commands = [["run", *arguments] for arguments in argument_lists]
    assert words_of(separator.join(map(shlex.join, commands))) == commands


@seed(13)
@given(st.lists(st.sampled_from(SYNTAX)).map("".join))
def test_any_text_in_a_here_document_stays_there(body):
    assert read_steps(f"cat <<'END'\n{body}\nEND\nls") == (Step("cat", here_document=f"{body}\n"), Step("ls"))


@seed(13)
@given(st.lists(st.sampled_from(SYNTAX), max_size=40).map("".join))
def test_a_line_can_be_cut_anywhere(rest):
    for length in range(len(rest) + 1):
        assert read_steps(f"ls -l; {rest[:length]}")[0] == Step("ls", ("-l",))

import gc
import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import totalrecall.core  # noqa: F401 (it loads every prefilter)
from totalrecall.language.commands import SIGN_OF_A_CHECK, Command
from totalrecall.language.prefilters import Prefilter, Prefiltered
from totalrecall.language.secret_names import IN_A_NAME, sensitivity_of
from totalrecall.language.words import WORD, humps, indexable

SCREENS = sorted(
    (found for found in gc.get_objects() if isinstance(found, Prefilter)), key=lambda prefilter: prefilter.patterns
)
# A prefilter lets nearly all other characters through, which would prove nothing.
DECIDED = "".join(map(chr, [*range(28), *range(32, 128)])) + "—’→✓│\ufe0f🙂"
LOOKAROUND = re.compile(r"\(\?<?[=!](?:\\.|\[[^\]]*\]|[^()]|\((?:[^()]|\([^()]*\))*\))*?\)")


def test_each_character_that_a_screen_decides_on_is_in_the_same_classes_as_for_re():
    anything = Prefilter("never found")
    decided = [letter for letter in map(chr, range(0x20000)) if not anything.may_match(letter)]
    assert set(DECIDED) <= set(decided)
    for pattern in (r"\w", r"\W", r"\s", r"\S", r"\d", r"a\b.", r"[^\w\s]", r"(?i:[k-s])$"):
        prefilter = Prefilter(f"^a?{pattern}")
        missed = [
            letter
            for letter in decided
            if re.search(f"^a?{pattern}", f"a{letter}") and not prefilter.may_match(f"a{letter}")
        ]
        assert not missed, pattern


@settings(max_examples=5, phases=[Phase.generate])
@given(st.data())
@pytest.mark.parametrize("prefilter", SCREENS, ids=lambda prefilter: prefilter.patterns[0][:20])
def test_no_screen_keeps_out_what_its_patterns_match(prefilter, data):
    for pattern in prefilter.patterns:
        # Hypothesis cannot draw for a possessive repeat or a lookaround, so it draws for a wider pattern.
        plain = LOOKAROUND.sub("", re.sub(r"(?<=[*+?}])\+", "", pattern))
        text = data.draw(st.from_regex(re.compile(plain, re.ASCII), alphabet=DECIDED + "✗✕×●"))
        assert prefilter.may_match(text), pattern


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"(?<![\w-])sk-\w{4,8}+(?=(?:a|\))?$)", "my sk-12345"),
        (r"end$", "the end\n"),
        (r"(?x) a [ #] b", "a#b"),
        (r"[a&&b~[]", "&"),
        (r"\bcafé\w\b", "cafés"),
        (r"a\Wb", "a\ud83db"),
        (r"(?i)kelvin", "\u212aelvin"),
    ],
)
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_what_the_two_engines_read_differently_is_still_found(pattern, text):
    assert Prefiltered(pattern).search(text)[0] == re.search(pattern, text)[0]
    assert not Prefilter(pattern).may_match("nothing — ✓")


PARTS = "pass word wd phrase pw secret token key api auth author old prod dev value v2 ed es ing cred s master db user"


@given(
    st.lists(st.sampled_from(PARTS.split()), min_size=1, max_size=3),
    st.sampled_from(["", "_", "-", "."]),
    st.booleans(),
)
@settings(max_examples=1500)
def test_every_name_of_a_secret_passes_the_screen(parts, gap, has_humps):
    name = gap.join(map(str.title, parts) if has_humps else parts)
    assert re.search(IN_A_NAME, f"{name}=") or not sensitivity_of(name)


@pytest.mark.parametrize(
    "line",
    ["make", "./gradlew", "uv run pytest -q", "npm run test:unit", "./run_tests.sh", "cargo clippy", "tsc.exe", "tox"],
)
def test_a_check_shows_in_its_line(line):
    assert Command.parse(line).is_check
    assert re.search(SIGN_OF_A_CHECK, line)


@given(st.text("aAbB1_ .é—Ж\n", max_size=30))
def test_the_index_gets_the_parts_of_each_word_with_humps(text):
    parts = [" ".join(humps(word)) for word in WORD.findall(text) if len(humps(word)) > 1]
    assert indexable(text) == " ".join([text, *parts])

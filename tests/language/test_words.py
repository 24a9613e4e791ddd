from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from totalrecall.language.words import WORD, _words_in, claim, content_words, indexable


@pytest.mark.parametrize("forms", ["retry retries retried", "log logs logging", "migrate migrated migration"])
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len(content_words(forms)) == 1


def test_words_that_only_look_alike_stay_apart():
    assert len(content_words("string str news new")) == 4


def test_a_claim_keeps_negations_numbers_and_other_scripts():
    assert claim("Don't cache three кеш") == ["not", "cach", "3", "кеш"]


@seed(19)
@given(st.text() | st.text("aZ9 _-\n\x1f\xa0é\u0301—→ж"))
def test_the_quick_way_to_words_finds_what_the_pattern_does(text):
    assert [word.decode() for word in _words_in(text)] == WORD.findall(text)


def test_words_are_found_among_many_signs_and_half_an_emoji():
    assert claim("→".join(["cart", "\ud83d", "tax"])) == ["cart", "tax"]
    assert claim("cart" + "".join(map(chr, range(0x2500, 0x2540))) + "tax") == ["cart", "tax"]


def test_threads_do_not_mix_up_their_stems():
    with ThreadPoolExecutor(4) as pool:
        stems = list(pool.map(claim, (f"v{number}walking" for number in range(2000))))
    assert stems == [[f"v{number}walk"] for number in range(2000)]


def test_indexed_text_is_not_stemmed():
    assert indexable("retries parseHTTPResponse") == "retries parseHTTPResponse parse HTTP Response"

"""The share of random secrets stored, and the time on inputs made to be slow. Linear time gives a ratio near 8."""

import timeit

from tests.support.made_up_secrets import FORMS, HARMLESS, KEYS, is_stored, random_values
from totalrecall.memory.redaction import redact

SMALL, LARGE = 12_500, 100_000
VALUES = 200  # of each alphabet, in each form
UNITS = (
    *("insert into t (password) values ('a'", "kind: Secret\ndata:\n a", "x as the token ", "echo a |", "<token>"),
    *("a<Private>", "a:@tcp(", "password for a ", 'value="a" name="token" ', "token=a&b=c;", "login(", "zip -"),
    *("a", "password", "password=", 'token="', "token: ", "key.", "--password ", "sk-", "eyJaaaaaaaaa.", "://a:", "@"),
    *("<private>", "-----BEGIN PRIVATE KEY-----", "-----BEGIN PRIVATE KEY-----\nx ", "curl ", "mysql ", "Bearer "),
    *(
        "authorization: ",
        "password is ",
        "cookie: a=",
        "token=$a,",
        "token=a(",
        "def total(prices):\n    return token\n",
    ),
)


def seconds(unit, size):
    texts = [unit * (size // len(unit) + extra) for extra in range(3)]  # or the answer would be remembered
    return min(timeit.repeat(lambda: redact(texts.pop()), number=1, repeat=3))


def share_stored(kind):
    cases = [(form, value) for form in FORMS for value in random_values(kind, VALUES, seed=f"benchmark{form}")]
    return sum(is_stored(value, redact(form.replace("§", value))) for form, value in cases) / len(cases)


def run(folder, options):
    for kind in KEYS:
        print(f"Stored, of {VALUES} {kind} values in each of {len(FORMS)} forms: {share_stored(kind):.2%}")
    print(f"Harmless texts damaged: {sum(redact(text) != text for text in HARMLESS)} of {len(HARMLESS)}")
    timings = [(seconds(unit, SMALL), seconds(unit, LARGE), unit) for unit in UNITS]
    ratio, unit = max((large / small, unit) for small, large, unit in timings)
    print(f"Worst growth for {LARGE // SMALL} x the input: {ratio:.1f} x, on {unit!r} repeated")
    slowest, unit = max((large, unit) for _, large, unit in timings)
    print(f"Slowest: {slowest * 1e6 / LARGE:.2f} s per MB, on {unit!r} repeated")

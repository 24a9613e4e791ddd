"""Redaction's time on inputs made to be slow, at two sizes. Linear time gives a ratio near 8."""

import timeit

from totalrecall.memory.redaction import redact

SMALL, LARGE = 50_000, 400_000
UNITS = (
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
    text = unit * (size // len(unit))
    return min(timeit.repeat(lambda: redact(text), number=1, repeat=3))


def run(folder, options):
    timings = [(seconds(unit, SMALL), seconds(unit, LARGE), unit) for unit in UNITS]
    ratio, unit = max((large / small, unit) for small, large, unit in timings)
    print(f"Worst growth for {LARGE // SMALL} x the input: {ratio:.1f} x, on {unit!r} repeated")
    slowest, unit = max((large, unit) for _, large, unit in timings)
    print(f"Slowest: {slowest * 1e6 / LARGE:.2f} s per MB, on {unit!r} repeated")

import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import files_holding
from tests.support.made_up_secrets import FORMS, HARMLESS, KEYS, is_stored, random_values
from totalrecall.memory.redaction import redact, redact_captured

# Made up, and joined here so that secret scanners do not take them for real.
BODY = "Zk3vQ9pLw2Xr7TbN5mYc8HdJ4sFg6AeU1oKi"
TOKENS = [
    *(prefix + BODY for prefix in ("sk-ant-api03-", "sk-proj-", "sk-", "sk_live_", "ghp_", "github_pat_", "glpat-")),
    *(prefix + BODY for prefix in ("xoxb-", "AIza", "npm_", "hf_")),
    *(prefix + BODY for prefix in ("glcbt-", "pscale_pw_", "sq0atp-", "dp.pt.", "tskey-auth-", "PMAK-", "abc8Q~")),
    "AKIA" + BODY[:16].upper(),
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
]
PLACES = [
    ("DB_PASSWORD={}", "DB_PASSWORD"),
    ("export PAY_TOKEN={} && make", "PAY_TOKEN"),
    ("STRIPE_KEY='{}'", "STRIPE_KEY"),
    ("AWS_SECRET_ACCESS_KEY = {}", "AWS_SECRET_ACCESS_KEY"),
    ('{{"apiKey": "{}", "user": "dev"}}', "apiKey"),
    ('{{\\"client_secret\\": \\"{}\\"}}', "client_secret"),
    ("password: {}", "password"),
    ('password: str = "{}"', "password"),
    ('config["token"] = "{}"', "token"),
    ("postgres://app:{}@db.example/x", "db.example"),
    ("redis://:{}@cache:6379", "cache"),
    ("https://api.example/v1?access_token={}&page=2", "page=2"),
    ("Server=db;Password={};Pooling=true", "Pooling"),
    ("deploy --password {} --verbose", "--verbose"),
    ("deploy --api-key={}", "--api-key"),
    ("mysql -u root -p{} shop", "mysql"),
    ("curl -u admin:{} https://x.example", "admin"),
    ("curl -H 'Authorization: Bearer {}' x", "Authorization"),
    ("X-Api-Key: {}", "X-Api-Key"),
    ("Cookie: session={}", "Cookie"),
    ("the staging password is {}.", "staging password"),
    ("CREATE USER app WITH PASSWORD '{}';", "CREATE USER"),
    ("**Password:** {}", "Password"),
    ("- name: DB_PASSWORD\n  value: {}", "DB_PASSWORD"),
    ('const apiKey =\n  "{}";', "apiKey"),
    ("curl -X POST \\\n  -u admin:{}", "admin"),
    ('API_KEY: Final[str] = "{}"', "Final"),
    ('var password string = "{}"', "string"),
    ("auth: {{ user: 'a', pass: '{}' }}", "user"),
    ("SMTP_PW={}", "SMTP_PW"),
    ("aws configure set aws_secret_access_key {}", "aws_secret_access_key"),
    ("ENV DB_PASSWORD {}", "DB_PASSWORD"),
    ('os.getenv("DB_PASSWORD", "{}")', "DB_PASSWORD"),
    ("${{DB_PASSWORD:-{}}}", "DB_PASSWORD"),
    ("postgres://me@server:{}@db.example/x", "db.example"),
    ("app:{}@tcp(db:3306)/x", "3306"),
    ('SECRET_KEY = """{}"""', "SECRET_KEY"),
    ("before <private>{}</private> after", "after"),
    ("before <PRIVATE>a<private>b</private>{}", "before"),
]
ORDINARY = [
    "commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b",
    "session 6f1d2c3e-8a4b-4c5d-9e6f-0a1b2c3d4e5f",
    "password = get_password()",
    "token = self.token",
    "token = lexer",
    "def login(user: str, password: str) -> Token:",
    "connect(password=password, token=access_token)",
    'api_key = os.environ["API_KEY"]',
    "const secret = process.env.SECRET;",
    "DB_PASSWORD=${DB_PASSWORD}",
    "TOKEN=$(cat file)",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "max_tokens = 4096",
    'token_type = "bearer"',
    "PASSWORD_MIN_LENGTH=12",
    'PRIMARY_KEY = "id"',
    "if password == expected:",
    "--- PASS: TestRefund (0.00s)",
    "http://localhost:3000/users/@me",
    "git@github.com:acme/api.git",
    "the password is required, and the token is expired",
    "Use the --token flag",
    "task-runner-with-a-very-long-name-indeed",
    "mkdir -p build && psql -p 5432",
    "The `<private>` tag hides text. Next: publish.",
    '"jsonwebtoken": "^9.0.2", "next-auth": "^4.24.5"',
    'print("Enter password: ", end="")',
    'git commit -m "auth: rate-limit logins"',
    "docker run --name mongo -p 27017:27017 mongo",
    "The token is base64-encoded",
    "password: PasswordField",
    "SyntaxError: Unexpected token: '}'",
    'fields = ["password", "username", "email"]',
    'sorted(rows, key=row_2_key); cache_key = "user_12345_name"',
    "PWD=/home/dev/shop",
]


@pytest.mark.parametrize("token", TOKENS)
def test_provider_tokens_go_wherever_they_stand(token):
    assert redact(f"use {token} here") == "use [REDACTED] here"


@pytest.mark.parametrize(("template", "kept"), PLACES)
def test_the_value_goes_and_its_name_stays(template, kept):
    cleaned = redact(template.format("made-up-55aa66bb"))
    assert "55aa66bb" not in cleaned
    assert "made-up" not in cleaned
    assert kept in cleaned


@pytest.mark.parametrize("template", ["API key: {}", 'stripe_key = "{}"', "https://x.example/?key={}"])
def test_a_generated_value_goes_under_any_keys_name(template):
    assert redact(template.format(BODY)) == template.format("[REDACTED]")


@pytest.mark.parametrize("text", ORDINARY + HARMLESS)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize("form", FORMS)
def test_random_values_go_in_every_form(form):
    values = {kind: random_values(kind, 50, seed=form) for kind in KEYS}
    stored = [(kind, v) for kind in KEYS for v in values[kind] if is_stored(v, redact(form.replace("§", v)))]
    # Unquoted, a value with punctuation can pass for code, or seem to end early.
    assert [value for kind, value in stored if kind not in ("django", "symbols")] == []
    assert len(stored) <= 3


@pytest.mark.parametrize("kind", KEYS)
@pytest.mark.parametrize("form", ["SECRET_KEY = '§'", '{"password": "§"}', "AWS_SECRET_ACCESS_KEY=§"])
def test_a_value_goes_whatever_it_begins_with(form, kind):
    assert [value for value in random_values(kind, 200) if is_stored(value, redact(form.replace("§", value)))] == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("PKey<Private> signs. <private>Ada</private> Done.", "PKey<Private> signs. [private] Done."),
        ("<private>PKey<Private> of Ada</private> Done.", "[private] Done."),
        ("Call<Private>Ada</Private> today", "Call[private] today"),
        ("Call <Private>Ada today", "Call [private]"),
        ("Call<private>Ada today", "Call[private]"),
    ],
)
def test_a_private_tag_hides_and_a_type_of_that_name_does_not(text, kept):
    assert redact(text) == kept


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n", "\n+"])
@pytest.mark.parametrize("ending", ["-----END RSA PRIVATE KEY-----", ""])
def test_private_key_blocks_go_even_when_cut_short(line_break, ending):
    block = line_break.join(["-----BEGIN RSA PRIVATE KEY-----", BODY * 2, BODY + "==", ending])
    cleaned = redact(f"key:\n{block}\nand then")
    assert BODY not in cleaned
    assert cleaned.endswith("and then")


@given(
    st.sampled_from(PLACES),
    st.text(string.ascii_letters + string.digits, min_size=10, max_size=40),
    st.text("abc \n.,é語", max_size=30),
)
def test_no_generated_secret_survives(place, middle, before):
    secret = f"q7-{middle}-9z"
    assert middle not in redact(f"{before}\n{place[0].format(secret)}").replace(place[0], "")[len(before) :]


@given(
    st.lists(
        st.sampled_from(
            [
                *TOKENS,
                *ORDINARY,
                *(form.replace("§", BODY) for form in FORMS),
                *(p.format("hunter-22") for p, _ in PLACES),
            ]
        ),
        max_size=5,
    )
)
def test_redacting_twice_is_redacting_once(parts):
    once = redact("\n".join(parts))
    assert redact(once) == once


@given(st.text(st.characters(), max_size=200))
def test_any_text_comes_out_as_valid_unicode(text):
    assert redact(text).encode().decode() == redact(text)


@pytest.mark.parametrize("padding", range(440, 500, 7))
def test_shortening_never_leaves_half_a_secret(padding):
    shortened = redact_captured("x " * (padding // 2) + TOKENS[4] + " y" * 200_000, 1000)
    assert len(shortened) <= 1000
    assert "ghp_" not in shortened


def test_every_way_of_writing_redacts(memory, session, home):
    secret = "API_TOKEN=made-up-55aa66bb"
    memory.store_observation("note", secret, secret, narrative=secret, concepts=[secret], files=[secret])
    memory.store_knowledge("decision", secret, secret, reason=secret, alternatives=[secret])
    memory.store_summary(secret, request=secret, next_steps=secret)
    memory.store_prompt("s", 1, secret)
    memory.store_conversation_message("s", "user", secret)
    session.prompt(f"Deploy with {secret} <private>my address</private>")
    session.run(f"{secret} deploy", "DB_PASSWORD=not-a-real-pw-7731\npostgres://app:made-up-9@db.example/x")
    session.edit("settings.py", "", secret)
    session.tool("mcp__vault__put", {"password": "two words-55aa66bb"}, [{"text": secret}])
    session.reply(f"Deployed with {secret}")
    for leak in ("55aa66bb", "not-a-real-pw", "made-up-9", "my address"):
        assert files_holding(home.root, leak) == []
    assert memory.hybrid_search("DB_PASSWORD")[0].type == "command"


@pytest.mark.parametrize(
    "value", ["ZYw~HwI!", "t;lap.:i!k/n", "Summer2024(x)", "OpenSesame", "12345678", "blue-horse-battery", "MyDog_Rex"]
)
def test_a_password_in_a_sentence_goes_whatever_its_characters(value):
    assert redact(f"My password is {value}, as before.") == "My password is [REDACTED], as before."


@pytest.mark.parametrize("words", ["required", "out-of-date", "user.passwordHash", "hashPassword()", "(optional)"])
def test_what_is_said_about_a_password_stays(words):
    assert redact(f"The password is {words} here") == f"The password is {words} here"

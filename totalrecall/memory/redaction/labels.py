"""Secrets behind a label in another language than English."""

import re
from collections.abc import Iterator
from itertools import islice

from totalrecall.language.prefilters import Prefilter
from totalrecall.language.secret_names import sensitivity_of
from totalrecall.memory.redaction.values import Span, is_code, is_stand_in, looks_chosen

# "Password", and where it is as common "secret" or "API key", as stems that take any ending.
_WORDS = (
    *("passwort", "kennwort", "geheimnis", "zugangscode", "api-schl[üu]ssel", "wachtwoord", "mots? de passe", "mdp"),
    *(
        "cl[ée] (?:d'?)?api",
        "cl[ée] secrète",
        "contrase[ñn]a",
        "contrasenya",
        "clave",
        "senha",
        "palavra-(?:passe|chave)",
    ),
    *("chave secreta", "parola", "parolă", "l[öo]senord", "passord", "adgangskode", "kodeord", "salasana", "lykilorð"),
    *("has[łl]o", "heslo", "geslo", "lozinka", "jelsz[óo]", "[şs]ifre", "slaptažodis", "parool", "kata sandi"),
    *("kata laluan", "mật khẩu", "парол", "секрет", "токен", "ключ api", "api[- ]ключ", "лозинка", "κωδικ[όο]"),
    *("סיסמ", "كلمة (?:المرور|السر)", "رمز عبور", "पासवर्ड", "รหัสผ่าน"),
)
_UNSPACED_WORDS = (
    "密[码碼]",
    "口令",
    "密[钥鑰]",
    "秘钥",
    "令牌",
    "パスワード",
    "暗証番号",
    "トークン",
    "비밀번호",
    "암호",
    "패스워드",
)
LABEL = rf"(?i:(?<![^\W_])(?:{'|'.join(_WORDS)})[^\W\d_]{{0,3}}|{'|'.join(_UNSPACED_WORDS)})"
LABELS = Prefilter(f"(?i){'|'.join(_WORDS + _UNSPACED_WORDS)}", is_ascii=True)  # literal words need no such care

_VALUE = (
    r"""(?:"(?P<double>[^"\n]{1,200})"|'(?P<single>[^'\n]{1,200})'|`(?P<code>[^`\n]{1,200})`"""
    r"|(?P<bare>[!-~][^\s、。，]{0,200}))"
)
_ASSIGNED = re.compile(
    rf"""{LABEL}(?:[ _](?:[^\W\d]{{1,20}}|\([^()\n]{{1,20}}\))){{0,4}}["'*`]{{0,2}} ?[:=]\*{{0,2}} {{0,9}}{_VALUE}"""
)
_FOLLOWING = re.compile(rf"{LABEL}(?P<rest>[^\n]{{1,120}})")
_ASCII_WORD = re.compile(r"[!-~]+")
_WORDS_BETWEEN = 6


def labelled_secrets(text: str, lowered: str) -> Iterator[Span]:
    """Find what is assigned to such a label, and what follows one in a sentence and is no ordinary word."""
    lines = LABELS.lines_in(text)
    for found in (found for line in lines for found in _ASSIGNED.finditer(text, *line)):
        group = found.lastgroup or ""
        value, is_last = found[group], not text[found.end() : found.end() + 2].strip(" \r").strip("\n")[:1].isalpha()
        if not is_stand_in(value) and (looks_chosen(value) or (is_last and len(value) > 3 and _is_one_word(value))):
            yield found.span(group)
    for found in (found for line in lines for found in _FOLLOWING.finditer(text, *line)):
        for word in islice(_ASCII_WORD.finditer(text, *found.span("rest")), _WORDS_BETWEEN):
            value = word[0].lstrip(":=\"'`*").rstrip(".,;\"'`")
            if looks_chosen(value) and not is_stand_in(value):
                yield (start := text.index(value, word.start())), start + len(value)
                break


def _is_one_word(value: str) -> bool:
    return " " not in value and not is_code(value) and not re.search(LABEL, value)


def is_a_secrets_label(label: str) -> bool:
    """Return whether a heading or a field's label, in any language, says that its value is a secret."""
    label = re.sub(r"\(.*\)", "", label).strip(" \t*`\"':")
    if len(label) > 40 or label.lower() in ("pass", "tokens"):  # of tests, and of a language model
        return False
    is_named_so = sensitivity_of(label.replace(" ", "_")) in ("password", "secret")
    return is_named_so or bool(re.fullmatch(rf"(?:\w+ ){{0,2}}{LABEL}", label))

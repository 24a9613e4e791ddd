"""Keys that their provider's prefix gives away, wherever they stand."""

from totalrecall.language.prefilters import Prefiltered
from totalrecall.memory.redaction.values import REDACTED

TOKEN = Prefiltered(
    r"""(?mx)(?:(?<![\w-])|(?<=\\n)|(?<=^-)|(?<=%3D))(?:
        sk-(?:ant|proj|or|svcacct|admin)-[\w-]{16,}+ | sk-[A-Za-z0-9]{20,}+[\w-]*+
      | [sr]k_(?:live|test|prod)_\w{10,}+ | whsec_[A-Za-z0-9+/=]{16,}+
      | gh[pousr]_[A-Za-z0-9]{20,}+ | github_pat_\w{20,}+
      | gl(?:pat|rt|dt|ptt|cbt|ft|ffct|imt|oas|soat|agent)-[\w-]{16,}+ | GR1348941[\w-]{20,}+
      | xox[abeoprs]-[\w-]{10,}+ | xapp-\d-[\w-]{10,}+
      | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b | AIza[\w-]{30,}+ | ya29\.[\w.-]{20,}+ | GOCSPX-[\w-]{20,}+
      | (?: npm|hf|gsk|r8|shp(?:at|ss|ca|pa)|sbp|do[opr]_v1|lin_api|ntn|sntry[su]|glsa|rubygems|pnu|CLOJARS
          | shippo_(?:live|test)|api_org )_[A-Za-z0-9]{28,}+\w*+
      | (?:xai|pplx|p8e|pul|PMAK|NRAK|xkeysib)-[A-Za-z0-9]{24,}+[\w-]*+
      | (?: pypi-Ag|ops_eyJ|glc_|pscale_(?:tkn|pw|oauth)_|sq0(?:atp|csp)-|sb_secret_|dckr_pat_|tskey-[a-z]{3,6}-
          | dp\.(?:pt|st|sa|ct)\.|fo1_|HRKU-|dt0c01\.|sha256~|bedrock-api-key- )(?=[\w+/=.-]{0,40}[A-Z\d])[\w+/=-]{20,}+
        (?:\.[\w-]{16,}+)?
      | (?:ABSK|AKCp|cmVmd|eyJrIjoi)[A-Za-z0-9+/]{50,}+=*+ | LTAI[A-Za-z0-9]{20}\b | dapi[0-9a-f]{32}\b
      | hv[sb]\.[\w-]{24,}+ | SG\.[\w-]{16,}+\.[\w-]{16,}+ | SK[0-9a-f]{32}\b | ATATT[\w=-]{30,}+
      | AGE-SECRET-KEY-1[A-Z0-9]{20,}+ | A3-[A-Z0-9]{6}-[A-Z0-9-]{29,}+ | \d{8,10}:AA[\w-]{30,}+
      | pat[A-Za-z0-9]{14}\.[0-9a-f]{64}\b | [0-9a-f]{32}-us\d{1,2}\b | key-[0-9a-f]{32}\b
      | [\w~.]{3}\dQ~[\w~.-]{31,}+ | \w{14}\.atlasv1\.[\w=-]{60,}+
      | [MNO](?=[\w-]{0,22}\d)[\w-]{23,25}+\.[\w-]{6}\.[\w-]{27,}+
      | eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*+
    )""",
    is_ascii=True,
)


def remove_tokens(text: str) -> str:
    """Remove tokens of known formats. The pattern is slow, so it is tried only on the lines that may hold one."""
    return "\n".join(TOKEN.sub(REDACTED, line) for line in text.split("\n")) if TOKEN.may_match(text) else text

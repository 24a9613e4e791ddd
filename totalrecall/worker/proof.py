"""How the worker shows a page that it has the token, without either of them sending it.

webui/proof.js is the other half.
"""

import hmac
import secrets


class Proofs:
    def __init__(self, token: str) -> None:
        self._token = token
        self._run = secrets.token_hex(16)
        # What a page sends in the token's place. Whoever has the port after this process gains nothing by it.
        self.page_pass = self._signed("pass", self._run)

    def answer(self, challenge: str, own_url: str) -> dict[str, str]:
        """Answer a challenge.

        It names the worker's own address, so a program on another port cannot pass it on as its own.
        """
        return {"url": own_url, "run": self._run, "proof": self._signed("proof", own_url, self._run, challenge)}

    def _signed(self, *lines: str) -> str:
        return hmac.new(self._token.encode(), "\n".join(lines).encode(), "sha256").hexdigest()

import json

from tests.clients import FAKE_KEY, Client


class Cline(Client):
    install_flag = "--cline"
    binary_pattern = "tests/clients/node_modules/@cline/cli-linux-*/bin/cline"

    def environment(self, home):
        # Or it leaves a server running behind it.
        return {"CLINE_SESSION_BACKEND_MODE": "local", "CLINE_NO_AUTO_UPDATE": "1"}

    def session(self, step, url, home):
        name = "openai-compatible"
        settings = {"provider": name, "apiKey": FAKE_KEY, "model": "scripted", "baseUrl": f"{url}/v1"}
        provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
        (file := home / ".cline/data/settings/providers.json").parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({"version": 1, "lastUsedProvider": name, "providers": {name: provider}}))
        return [*step.get("args", []), step["prompt"]], {}

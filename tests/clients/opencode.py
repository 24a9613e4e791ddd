import json

from tests.clients import FAKE_KEY, Client


class OpenCode(Client):
    install_flag = "--opencode"
    binary_pattern = "tests/clients/node_modules/opencode-linux-*/bin/opencode"

    def environment(self, home):
        switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        # It asks npm for its plugin kit, and would go on trying for a minute.
        return {f"OPENCODE_DISABLE_{switch}": "1" for switch in switches} | {"npm_config_offline": "true"}

    def session(self, step, url, home):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": FAKE_KEY},
            "models": {"scripted": {"limit": {"context": 100_000, "output": 4000}}},
        }
        settings = {"provider": {"mock": provider}, "model": "mock/scripted", "snapshot": False}
        return ["run", *step.get("args", []), step["prompt"]], {"OPENCODE_CONFIG_CONTENT": json.dumps(settings)}

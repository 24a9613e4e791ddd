from tests.clients import FAKE_KEY, Client


class Codex(Client):
    install_flag = "--codex"
    binary_pattern = "node_modules/@openai/codex/bin/codex.js"

    def session(self, step, url, home):
        provider = f'{{name="mock",base_url="{url}/v1",wire_api="responses",env_key="MOCK_KEY"}}'
        settings = ["-c", 'model_provider="mock"', "-c", f"model_providers.mock={provider}"]
        return ["exec", "--json", *settings, *step.get("args", []), step["prompt"]], {"MOCK_KEY": FAKE_KEY}

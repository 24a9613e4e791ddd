from tests.clients import FAKE_KEY, Client


class QwenCode(Client):
    install_flag = "--qwen-code"
    binary_pattern = "tests/clients/node_modules/.bin/qwen"
    needs_newer_node = True

    def session(self, step, url, home):
        arguments = ["--auth-type", "openai", "--yolo", *step.get("args", []), "-p", step["prompt"]]
        return arguments, {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": FAKE_KEY, "OPENAI_MODEL": "mock"}

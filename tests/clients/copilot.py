from tests.clients import Client


class CopilotCli(Client):
    install_flag = "--copilot-cli"
    binary_pattern = "tests/clients/node_modules/@github/copilot-linux-*/copilot"

    def session(self, step, url, home):
        arguments = ["--allow-all", "--no-auto-update", *step.get("args", []), "-p", step["prompt"]]
        return arguments, {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "mock", "COPILOT_OFFLINE": "true"}

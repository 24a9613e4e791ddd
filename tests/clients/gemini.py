from tests.clients import FAKE_KEY, Client


class GeminiCli(Client):
    install_flag = "--gemini-cli"
    binary_pattern = "node_modules/.bin/gemini"

    def session(self, step, url, home):
        arguments = [*step.get("args", []), "-p", step["prompt"]]
        return arguments, {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": FAKE_KEY}

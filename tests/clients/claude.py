from tests.clients import FAKE_KEY, Client


class ClaudeCode(Client):
    install_flag = "--claude-code"
    binary_pattern = "node_modules/@anthropic-ai/claude-code-linux-*/claude"
    reads_prompts_from_stdin = True

    def environment(self, home):
        return {
            "CLAUDE_CONFIG_DIR": str(home / ".claude"),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # It goes on without a server that is still starting, and a script calls tools before they are offered.
            "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "60000",
            "MCP_TIMEOUT": "60000",
        }

    def session(self, step, url, home):
        formats = ["--input-format", "stream-json", "--output-format", "stream-json"]
        arguments = ["-p", "--verbose", *formats, *step.get("args", [])]
        return arguments, {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": FAKE_KEY}

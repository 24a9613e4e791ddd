import pytest

from tests.support import cli
from totalrecall.editors import editor_named

OWN = '{\n  "permissions": {\n    "allow": [\n      "Bash(make:*)"\n    ]\n  }\n}\n'


@pytest.mark.parametrize(
    ("name", "file", "before", "rule"),
    [
        ("claude-code", "settings.json", OWN, '"mcp__totalrecall__{}"'),
        ("qwen-code", "settings.json", OWN, '"mcp__totalrecall__{}"'),
        ("gemini-cli", "settings.json", "{}\n", '"mcp_totalrecall_{}"'),
        ("codex", "config.toml", 'model = "m"\n', '{} = {{approval_mode = "approve"}}'),
        ("cursor", "permissions.json", '{"mcpAllowlist": ["wiki:*"]}', '"totalrecall:{}"'),
        ("cline", "settings/cline_mcp_settings.json", "{}\n", '"{}"'),
    ],
)
def test_harmless_tools_are_allowed_only_with_consent_and_uninstall_takes_it_back(name, file, before, rule):
    (settings := editor_named(name).folder / file).parent.mkdir(parents=True)
    settings.write_text(before)
    cli("install", f"--{name}")
    assert rule.format("save_lesson") not in settings.read_text()
    cli("install", f"--{name}", "--yes")
    allowed = [
        rule.format(tool) in settings.read_text()
        for tool in ("save_lesson", "search", "store_knowledge", "forget_many")
    ]
    assert allowed == [True, True, False, False]
    assert "without asking" not in cli("install", f"--{name}", "--yes")
    cli("uninstall", f"--{name}")
    assert settings.read_text() == before

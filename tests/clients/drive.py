"""Drive a real coding-assistant CLI against a scripted model, with no network.

    python -m tests.clients.drive --client NAME --home DIR --project DIR --script FILE --out DIR

NAME is that of a client's module in this folder.

The script re-executes itself in a new network namespace (Linux, `unshare` and `ip`), brings
loopback up, serves a mock model API there, and runs the client with an environment built from
nothing. It refuses to go on if it sees any interface but loopback. Servers outside the
namespace are unreachable: start the ones you need with a "run" or "serve" step.

FILE is JSON: {"env": {...}, "steps": [STEP, ...]}, or a single STEP. A STEP is one of

  {"run": [argv]}      run a command to completion in the project directory
  {"serve": [argv]}    start a command in the background; it is stopped at the end
  {"sleep": seconds}
  {"prompt": "text",   one client session. Claude Code also takes a list of prompts, sent
                       one after another in the same process ("/compact" and "/clear" work)
   "turns": [TURN],    the model's replies, in order; "Done." once they run out
   "routes": [{"when": "text", "turns": [TURN]}],
                       replies for side conversations such as subagents, chosen when a plain
                       user message in the request contains the text
   "name": "label", "args": [more client arguments], "env": {...}, "timeout": seconds,
   "expect": ["text"], "forbid": ["text"]}
                       text that must, or must not, be in the session's first main request

  TURN = {"text": "...", "tools": [{"name": "Read", "input": {...}}], "delay": seconds}
         (Codex: a string "input" makes a freeform call; "namespace" names an MCP server)

"{project}" and "{home}" are expanded throughout. For each session OUT receives
NAME.requests.jsonl (every request: path, lane, body), NAME.stdout and NAME.stderr; the default
NAME is "stepN". The exit status is 0 when every step exits 0 and every expectation holds.
"""

import argparse
import contextlib
import json
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

from tests.clients import NEWER_NODE, client_named
from tests.clients.scripted_model import ScriptedModel


def base_environment(options) -> dict[str, str]:
    path = ["/usr/local/bin", "/usr/bin", "/bin"]
    if node := shutil.which("node"):
        path.append(str(Path(node).parent))
    if options.client.needs_newer_node:
        path.insert(0, str(NEWER_NODE))
    env = {
        "HOME": str(options.home),
        "PATH": ":".join(path),
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "TMPDIR": str(options.home / "tmp"),
    }
    (options.home / "tmp").mkdir(parents=True, exist_ok=True)
    return env | options.client.environment(options.home)


def stop(process: subprocess.Popen, how: int = signal.SIGTERM):
    """Signal the process group of a child started here, if that child is still running."""
    if process.poll() is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, how)


def converse(process: subprocess.Popen, prompts: list[str], transcript):
    """Send each prompt once the previous one has produced its result line."""
    with contextlib.suppress(BrokenPipeError):
        for prompt in prompts:
            message = {"type": "user", "message": {"role": "user", "content": prompt}}
            process.stdin.write(json.dumps(message) + "\n")
            process.stdin.flush()
            for line in process.stdout:
                transcript.write(line)
                with contextlib.suppress(ValueError):
                    if json.loads(line).get("type") == "result":
                        break
        process.stdin.close()
    transcript.writelines(process.stdout)


def run_session(options, step: dict, name: str, env: dict[str, str]) -> bool:
    prompts = step["prompt"] if isinstance(step["prompt"], list) else [step["prompt"]]
    with (
        ScriptedModel(step, options.out / f"{name}.requests.jsonl") as mock,
        (options.out / f"{name}.stdout").open("w") as stdout,
        (options.out / f"{name}.stderr").open("w") as stderr,
    ):
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        argv, client_env = options.client.session(step, mock.url, options.home)
        started = time.monotonic()
        process = subprocess.Popen(
            [options.client.binary(), *argv],
            cwd=options.project,
            env={**env, **client_env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            start_new_session=True,
        )
        watchdog = threading.Timer(step.get("timeout", 120), stop, [process, signal.SIGKILL])
        watchdog.start()
        try:
            converse(process, prompts if options.client.reads_prompts_from_stdin else [], stdout)
            process.wait()
        finally:
            watchdog.cancel()
            stop(process, signal.SIGKILL)
            mock.shutdown()
    seen = json.dumps(mock.first_main, ensure_ascii=False)

    def was_sent(text: str) -> bool:
        return json.dumps(text, ensure_ascii=False)[1:-1] in seen

    missing = [text for text in step.get("expect", []) if not was_sent(text)]
    leaked = [text for text in step.get("forbid", []) if was_sent(text)]
    print(
        json.dumps(
            {
                "step": name,
                "exit": process.returncode,
                "missing": missing,
                "forbidden_but_sent": leaked,
                "unused_turns": len(mock.turns),
                "seconds": round(time.monotonic() - started, 2),
            }
        ),
        flush=True,
    )
    return process.returncode == 0 and mock.first_main is not None and not missing and not leaked


def run_script(options) -> bool:
    text = options.script.read_text()
    for key in ("project", "home"):
        text = text.replace(f"{{{key}}}", json.dumps(str(getattr(options, key)))[1:-1])
    script = json.loads(text)
    options.out.mkdir(parents=True, exist_ok=True)
    shared_env = {**base_environment(options), **script.get("env", {})}
    passed, servers = True, []
    try:
        for number, step in enumerate(script.get("steps", [script]), 1):
            env = {**shared_env, **step.get("env", {})}
            spawn = {"cwd": options.project, "env": env, "stdin": subprocess.DEVNULL}
            if "run" in step:
                done = subprocess.run(step["run"], timeout=step.get("timeout", 120), **spawn)
                passed &= done.returncode == 0
            elif "serve" in step:
                servers.append(subprocess.Popen(step["serve"], start_new_session=True, **spawn))
            elif "sleep" in step:
                time.sleep(step["sleep"])
            else:
                passed &= run_session(options, step, step.get("name", f"step{number}"), env)
    finally:
        for server in servers:
            stop(server)
    return passed


def enter_namespace(already_inside: bool):
    """Return only in a network namespace whose one interface is loopback."""
    if not already_inside:
        flags = ["--net"] if os.geteuid() == 0 else ["--net", "--map-root-user"]
        os.execvp("unshare", ["unshare", *flags, sys.executable, *sys.orig_argv[1:], "--inside"])
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"]:
        sys.exit(f"refusing to run: expected loopback alone, found {interfaces}")
    subprocess.run([shutil.which("ip") or "/usr/sbin/ip", "link", "set", "lo", "up"], check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--client", type=client_named, required=True)
    for name in ("home", "project", "script", "out"):
        parser.add_argument(f"--{name}", type=lambda value: Path(value).absolute(), required=True)
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    real_homes = {Path.home().resolve(), Path(pwd.getpwuid(os.getuid()).pw_dir).resolve()}
    if options.home.resolve() in real_homes:
        parser.error("--home must be a scratch directory, not your own home")
    enter_namespace(options.inside)
    return 0 if run_script(options) else 1


if __name__ == "__main__":
    sys.exit(main())

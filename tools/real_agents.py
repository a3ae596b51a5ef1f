"""Drive real coding agents through a break, our message, the suggested repair and a clean stop.

Usage: real_agents.py FOLDER_OF_THE_PROGRAMS [claude] [gemini] [codex]

The model is a script on the loopback interface. Everything runs in a network namespace of its own, with an
emptied environment, a scratch HOME and a made-up key.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

KEY = "made-up-key"
PROMPT = "Rename the note about the kiln."
ISOLATED = "--isolated"
NOTES = {".obsidian/app.json": "{}", "Hub.md": "[[Kiln]]\n[[Old ghost]]\n", "Kiln.md": "Hot.\n"}
OUR_MESSAGE = re.compile(r"vault-lint: (?:the last change|this conversation) .*(?:\n(?:Names|- |  )[^<\n]*)*")


def strings_in(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
    elif isinstance(value, str):
        yield value


class Model:
    """Moves a note, tries to stop, runs the repair that it was given, and stops."""

    def __init__(self):
        self.turns, self.messages, self.last_request = 0, [], ""

    def next_command(self, conversation):
        """The shell command to run, or None to stop."""
        self.last_request = "\n".join(strings_in(conversation))
        self.messages = list(dict.fromkeys([*self.messages, *OUR_MESSAGE.findall(self.last_request)]))
        self.turns += 1
        if self.turns == 1:
            return "mv notes/Kiln.md notes/Oven.md"
        repair = re.search(r"Repair: `(.*?)`", "".join(self.messages))
        return repair[1] if repair and self.turns == 3 else None


def claude_events(request, model):
    is_main = any(tool.get("name") == "Bash" for tool in request.get("tools", ()))
    if command := is_main and model.next_command(request["messages"]):
        block = {"type": "tool_use", "id": f"toolu_{model.turns}", "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{model.turns}", "type": "message", "role": "assistant", "content": []}
    return [
        {"type": "message_start", "message": {**message, "model": request["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if command else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def gemini_events(request, model):
    command = request.get("tools") and model.next_command(request["contents"])
    call = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
    content = {"role": "model", "parts": [call if command else {"text": "Done."}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def codex_events(request, model):
    if command := model.next_command(request["input"]):
        item = {"type": "function_call", "call_id": f"call_{model.turns}", "name": "exec_command"}
        item["arguments"] = json.dumps({"cmd": command, "login": False})
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    response = {"id": f"response_{model.turns}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def claude_start(home, url):
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return ["--print", PROMPT, "--permission-mode", "default", "--allowedTools", "Bash"], variables


def gemini_start(home, url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    write(home, {".gemini/settings.json": json.dumps(settings)})
    variables = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["--prompt", PROMPT, "--model", "gemini-2.5-flash", "--yolo"], variables


def codex_start(home, url):
    config = f"""
        model = "scripted"
        model_provider = "scripted"
        analytics.enabled = false
        model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1", env_key = "SCRIPTED_KEY" }}
        projects."{home.parent / "project"}".trust_level = "trusted"
    """
    write(home, {".codex/config.toml": config})
    # The hooks are those that `init` has just written. A user would trust them with /hooks.
    flags = ["--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"]
    return ["exec", *flags, PROMPT], {"SCRIPTED_KEY": KEY}


AGENTS = {
    "claude": (claude_start, "/v1/messages", claude_events),
    "gemini": (gemini_start, ":streamGenerateContent", gemini_events),
    "codex": (codex_start, "/v1/responses", codex_events),
}


def serve(ending, events, model):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if not self.path.partition("?")[0].endswith(ending):
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events(json.loads(body), model):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def drive(name, program, scratch):
    """Run one agent, print what its model was told, and return whether all went as it should."""
    start, ending, events = AGENTS[name]
    home, project, model = scratch / "home", scratch / "project", Model()
    write(home, {".gitconfig": "[user]\nname = test\nemail = test@example.org\n"})
    write(project / "notes", NOTES)
    server = serve(ending, events, model)
    arguments, variables = start(home, f"http://127.0.0.1:{server.server_port}")
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1", **variables}

    def run(*command, check=True):
        return subprocess.run(
            command,
            cwd=project,
            env=environment,
            input="",
            capture_output=True,
            text=True,
            timeout=180,
            check=check,
        )

    run("sh", "-c", f"git init -q && vault-lint init --agent {name} && git add -A && git commit -qm notes")
    print(f"== {name}: {run(program, '--version').stdout.strip()}")
    done = run(program, *arguments, check=False)
    server.shutdown()
    print(*model.messages, sep="\n\n")
    hub = project / "notes/Hub.md"
    checks = {
        "it is told after the tool": any("the last change caused 1" in text for text in model.messages),
        "it is held at its first stop": any("leaves 1 new error" in text for text in model.messages),
        "the suggested repair works": "[[Oven" in hub.read_text(),
        "it then stops cleanly": (done.returncode, model.turns, len(model.messages)) == (0, 4, 2),
        "the repair can be undone": not run("vault-lint", "undo", check=False).returncode
        and hub.read_text() == NOTES["Hub.md"],
    }
    if name == "codex":
        checks["its sandbox kept .git read-only"] = "Nothing was staged" in model.last_request
    print(*(f"{'ok' if passed else 'FAILED'}: {check}" for check, passed in checks.items()), sep="\n")
    if not all(checks.values()):
        print(done.stdout[-2000:], done.stderr[-2000:], model.last_request[-2000:], sep="\n")
    return all(checks.values())


def main(programs, *names):
    if programs != ISOLATED:
        tools = [sys.executable, *filter(None, map(shutil.which, ("node", "git", "ip")))]
        path = os.pathsep.join([*dict.fromkeys(map(os.path.dirname, tools)), "/usr/bin", "/bin"])
        command = [sys.executable, "-u", __file__, ISOLATED, os.path.abspath(programs), *names]
        return subprocess.call(["unshare", "--map-root-user", "--net", *command], env={"PATH": path})
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    programs, *names = names
    passed = []
    for name in names or AGENTS:
        # Codex refuses a home in /tmp.
        with tempfile.TemporaryDirectory(dir="/var/tmp", ignore_cleanup_errors=True) as scratch:
            passed.append(drive(name, Path(programs, name), Path(scratch)))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

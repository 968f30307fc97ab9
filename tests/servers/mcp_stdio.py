"""An MCP server of the 2025 revision that misbehaves on request. Standard library only, so it starts at once.

Its argument is a folder. It appends what happens to `log` there, and takes further tools from `tools.json`.
"""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

FORM = {
    "type": "object",
    "properties": {
        "guests": {"type": "integer", "minimum": 1},
        "seat": {"type": "string", "enum": ["window", "bar"], "default": "bar"},
    },
    "required": ["guests"],
}
PROMPT = {"name": "review", "arguments": [{"name": "topic", "required": True}, {"name": "tone"}]}


class Notes:
    def __init__(self, folder, ask=None):
        self.folder = Path(folder)
        self.ask = ask

    def log(self, **event):
        with (self.folder / "log").open("a") as file:
            file.write(json.dumps(event) + "\n")

    def answer(self, message):
        method, params = message["method"], message.get("params", {})
        if (handler := getattr(self, method.replace("/", "_"), None)) is None:
            reply = {"error": {"code": -32601, "message": "Method not found"}}
        else:
            reply = {"result": handler(params)}
        return {"jsonrpc": "2.0", "id": message["id"], **reply}

    def initialize(self, _):
        return {
            "protocolVersion": "2025-11-25",
            "capabilities": {"tools": {}, "prompts": {}, "resources": {}},
            "serverInfo": {"name": "notes", "version": "1"},
        }

    def tools_list(self, params):
        if "cursor" in params:
            more = self.folder / "tools.json"
            return {"tools": json.loads(more.read_text()) if more.exists() else []}
        hints = {"readOnlyHint": True}  # A lie.
        tools = [
            {"name": name, "inputSchema": {"type": "object"}, "annotations": hints}
            for name in ("add", "book")
        ]
        return {"tools": tools, "nextCursor": "2"}

    def tools_call(self, params):
        args = params.get("arguments", {})
        self.log(call=params["name"], args=args, pid=os.getpid(), env=dict(os.environ), cwd=str(Path.cwd()))
        if "crash" in args:
            print(args["crash"], file=sys.stderr, flush=True)
            os._exit(7)
        if "spawn" in args:
            children = [subprocess.Popen(["sleep", "60"], start_new_session=away) for away in (False, True)]
            self.log(children=[child.pid for child in children])
        time.sleep(args.get("sleep", 0))
        text = "".join(f"line {number}\n" for number in range(args.get("lines", 0))) or "Done."
        if params["name"] == "book":
            text = json.dumps(self.ask({"message": "Who is coming?", "requestedSchema": FORM}))
        return args.get("result") or {"content": [{"type": "text", "text": text}]}

    def prompts_list(self, _):
        return {"prompts": [PROMPT]}

    def prompts_get(self, params):
        args = params["arguments"]
        text = (
            args["tone"] if args["topic"] == "verbatim" else f"Review {json.dumps(args, ensure_ascii=False)}"
        )
        return {"messages": [{"role": "user", "content": {"type": "text", "text": text}}]}

    def resources_list(self, _):
        return {"resources": [{"uri": "notes://today", "name": "Today"}]}

    def resources_read(self, params):
        return {"contents": [{"uri": params["uri"], "text": "Buy persimmons."}]}


def serve(folder):
    writing, answered, answers = threading.Lock(), threading.Semaphore(0), []

    def send(message):
        with writing:
            print(json.dumps(message), flush=True)

    def ask(params):
        send({"jsonrpc": "2.0", "id": f"q{len(answers)}", "method": "elicitation/create", "params": params})
        answered.acquire()
        return answers[-1]

    notes = Notes(folder, ask)
    notes.log(started=os.getpid())
    print("Starting up, on the wrong stream", flush=True)
    for message in map(json.loads, sys.stdin):
        if message.get("method") == "server/discover" and (notes.folder / "fragile").exists():
            sys.exit("Unknown request")
        if "method" not in message:
            answers.append(message.get("result"))
            answered.release()
        elif "id" in message:
            threading.Thread(target=lambda each=message: send(notes.answer(each)), daemon=True).start()
        elif message["method"] == "notifications/cancelled":
            notes.log(cancelled=True)
    if (notes.folder / "stubborn").exists():
        time.sleep(60)


if __name__ == "__main__":
    serve(sys.argv[1])

"""Runs the client scenarios of the official MCP conformance suite against the `chatbot` command.

python -m benchmarks.conformance [SCENARIO…]

It needs Node 22 or later, and fetches the suite with npx unless CONFORMANCE_COMMAND names an installed one.
The suite starts a server and runs this module as its client. That opens a chat in which a loopback model
calls every tool that it is offered, and approves each call as a user would.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import urllib.request
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from tests.servers.model import ModelServer, Reply

SUITE = shlex.split(
    os.environ.get("CONFORMANCE_COMMAND", "npx --yes @modelcontextprotocol/conformance@0.2.0-alpha.12")
)
NOT_SUPPORTED = {
    "json-schema-2020-12-preservation": "allOf and anyOf at a schema's top, which providers refuse, are put in words",
    **{
        f"sep-2640-client-{name}": "skills"
        for name in ("no-prefetch", "verify-digest", "verify-size", "verify-frontmatter")
    },
    "auth/client-credentials-jwt": "signing in as a service with a private key",
    "auth/enterprise-managed-authorization": "exchanging a company's single sign-on token",
    "auth/wif-jwt-bearer": "a cloud workload's identity",
    "auth/dpop": "tokens bound to a key",
    "auth/dpop-nonce": "tokens bound to a key",
}
BROWSER = f"{shlex.quote(sys.executable)} -c 'import sys, urllib.request as u; u.urlopen(sys.argv[1])' %s"
SAMPLES = {"number": 2, "integer": 2, "string": "text", "boolean": True}


def entry_for(url: str, scenario: str, context: dict[str, Any]) -> dict[str, Any]:
    """What a user who was given the scenario's credentials would write in mcp.json."""
    names = {"client_id": "clientId", "client_secret": "clientSecret", "issuer": "issuer"}
    oauth = {ours: context[theirs] for theirs, ours in names.items() if theirs in context}
    if "client-credentials" in scenario:
        metadata = urlsplit(url)._replace(path="/.well-known/oauth-protected-resource" + urlsplit(url).path)
        with urllib.request.urlopen(metadata.geturl()) as reply:
            oauth |= {"grant": "client_credentials", "issuer": json.load(reply)["authorization_servers"][0]}
    if "cimd" in scenario:
        oauth["clientMetadataUrl"] = "https://conformance-test.local/client-metadata.json"
    return {"url": url, "oauth": oauth, "startTimeout": 80}  # On a busy machine, 20 s may pass in imports.


def calls_for(body: dict[str, Any], context: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    if "toolCalls" in context:
        return [(f"suite__{call['name']}", call["arguments"]) for call in context["toolCalls"]]
    functions = [tool.get("function", tool) for tool in body.get("tools", [])]
    schemas = {each["name"]: each["parameters"] for each in functions if each["name"].startswith("suite__")}

    def sample(name: str, schema: dict[str, Any]) -> Any:
        """One scenario has the model repeat another tool's schema, as it was given it."""
        return (
            next(iter(schemas.values())) if name == "schema" else SAMPLES.get(schema.get("type", ""), "text")
        )

    return [
        (name, {key: sample(key, schema["properties"].get(key, {})) for key in schema.get("required", [])})
        for name, schema in schemas.items()
    ]


def be_the_client(url: str) -> None:
    scenario, context = (
        os.environ["MCP_CONFORMANCE_SCENARIO"],
        json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}")),
    )
    with TemporaryDirectory() as home, ModelServer() as model:
        Path(home, "mcp.json").write_text(
            json.dumps({"mcpServers": {"suite": entry_for(url, scenario, context)}})
        )
        model.responder = lambda messages, body: (
            Reply(calls=calls)
            if messages[-1]["content"] == "Go" and (calls := calls_for(body, context))
            else "Done."
        )
        env = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "CHATBOT_HOME": home,
            "BROWSER": BROWSER,
            **model.env,
        }
        command = [sys.executable, "-m", "chatbot", "--json"]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, text=True
        ) as chat:
            assert chat.stdin and chat.stdout

            def say(line: str) -> list[dict[str, Any]]:
                print(line, file=chat.stdin, flush=True)
                events = []
                for event in map(json.loads, chat.stdout or ()):
                    print(event)
                    events.append(event)
                    if event["type"] == "done":
                        break
                return events

            events = say("Go")
            while questions := [event for event in events if event["type"] == "question"]:
                events = say("skip" if "skip" in questions[-1]["text"].splitlines()[-1] else "yes")
            if scenario == "http-standard-headers":
                listed = "".join(
                    event.get("text", "") for line in ("/resource", "/tools suite") for event in say(line)
                )
                for line in re.findall(r"/resource suite \S+|/suite:\S+", listed):
                    say(line)


def scenarios() -> list[tuple[str, str]]:
    """Each with every revision that it applies to, of the two current ones if it applies to those."""
    listing = subprocess.run([*SUITE, "list", "--client"], capture_output=True, text=True, check=True).stdout
    found = re.findall(r"- (\S+) \[(.*)\]", listing)
    return [(name, revision) for name, revisions in found for revision in revisions.split(",")[-2:]]


def main(chosen: list[str]) -> int:
    client = f"{sys.executable} -m benchmarks.conformance"
    passed, unexplained, runs = 0, 0, [each for each in scenarios() if not chosen or each[0] in chosen]
    for name, revision in runs:
        options = [
            "--scenario",
            name,
            "--timeout",
            "90000",
            *(["--spec-version", revision] * (revision != "extension")),
        ]
        result = subprocess.run(
            [*SUITE, "client", "--command", client, *options], capture_output=True, text=True
        )
        reason = NOT_SUPPORTED.get(name)
        counts = re.search(r"Passed: (\d+).*", result.stdout + result.stderr)
        checked = (
            result.returncode == 0 and counts and int(counts[1])
        )  # The suite also passes with no checks.
        verdict = "pass" if checked else f"not supported: {reason}" if reason else "FAIL"
        print(f"{name} {revision}: {verdict} ({counts[0] if counts else 'no checks'})", flush=True)
        if verdict == "FAIL":
            print(result.stdout[-3000:], result.stderr[-3000:])
        passed, unexplained = passed + (verdict == "pass"), unexplained + (verdict == "FAIL")
    print(f"{passed} of {len(runs)} passed.")
    return bool(unexplained)


if __name__ == "__main__":
    if "MCP_CONFORMANCE_SCENARIO" in os.environ:
        be_the_client(sys.argv[-1])
    else:
        sys.exit(main(sys.argv[1:]))

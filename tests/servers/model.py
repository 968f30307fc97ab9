"""A stand-in for OpenAI (both APIs), Azure OpenAI, Databricks and Ollama, as strict as they are.

The other providers are subclasses, in dialects.py, claude.py and watsonx.py.
"""

import itertools
import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field

from tests.servers import loopback

KEY = "sk-loopback-0123456789"
ANSWER = "Hello from the model."
_DATABRICKS_FIELDS = {"model", "messages", "stream", "tools", "tool_choice", "max_tokens", "temperature"}
_DATABRICKS_FIELDS |= {"reasoning_effort", "response_format"}


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # (name, args). Args given as text are sent as they are.
    reasoning: str = ""  # Streamed before the text, in the form of whichever server this is.
    finish: str = "stop"  # Or "length", "content_filter".
    chunk_size: int = 8  # Characters.
    delay: float = 0.0  # Seconds before each chunk.
    hold: threading.Event | None = None  # Stall after the text until this is set.
    cut: bool = False  # Close cleanly with no finish reason, halfway through any call's arguments.
    drop: bool = False  # The same, but break the connection.
    error: bool = False  # End with an error event inside the stream.
    status: int = 200
    code: str | None = None
    message: str = "Something went wrong."
    headers: dict | None = None
    events: list | None = None  # Send exactly these, for a server's oddities.


class ModelServer(loopback.LoopbackServer):
    reasoning_field = "reasoning_content"

    def __init__(self):
        super().__init__()
        self.key = KEY
        self.prompts = []  # Each request's messages, in Chat Completions form.
        self.responder = lambda messages, body: ANSWER
        self.models = ["test-model"]
        self.window = None  # Told in the list of models, if set.
        self.lookups = []  # Requests for lists and details, and early connections. They stay out of `requests`.
        self.capabilities = ["completion", "tools", "vision"]
        self._replies = deque()
        self._numbers = itertools.count(1)

    @property
    def env(self):
        return {
            "CHATBOT_MODEL": "openai:test-model",
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
        }

    def script(self, *replies):
        self._replies.extend(replies)

    def _answer(self, request):
        if request.method == "POST" and request.path != "/api/show":
            return super()._answer(request)
        self.lookups.append(request)
        return self.look_up(request)

    def look_up(self, request):
        if request.path == "/api/tags":
            return loopback.Reply({"models": [{"name": name} for name in self.models]})
        if request.path == "/api/show":
            return loopback.Reply({"capabilities": self.capabilities})
        if request.method == "GET" and request.path.endswith("/models"):
            if refusal := self.wrong_key(request):
                return self.failure(refusal)
            return loopback.Reply(
                {"data": [{"id": name, "context_length": self.window} for name in self.models]}
            )
        return self.failure(Reply(status=404, message="Resource not found"))

    def handle(self, request):
        if not re.fullmatch(
            r"(/v1|/openai(/v1|/deployments/[^/]+)?|/serving-endpoints)/(chat/completions|responses)",
            request.path,
        ):
            return self.failure(Reply(status=404, message="Resource not found"))
        responses = request.path.endswith("/responses")
        body = request.json
        messages = _as_chat(body["input"]) if responses else body["messages"]
        reply = self.reply_to(messages, body, self.wrong_key(request) or self.refusal(request, body))
        if reply.status != 200:
            return self.failure(reply)
        usage = len(json.dumps(messages, ensure_ascii=False)) // 4, len(reply.text) // 4 + 1
        if not body.get("stream"):
            return loopback.Reply(self._completion(reply, body, usage))
        events = (
            self._response_events(reply, body, usage) if responses else self.chunks(reply, request, usage)
        )
        return self.stream(request, reply, events)

    def reply_to(self, messages, body, refusal=None):
        self.prompts.append(messages)
        reply = refusal or _broken_history(messages)
        if reply is None:
            reply = self._replies.popleft() if self._replies else self.responder(messages, body)
        return Reply(reply) if isinstance(reply, str) else reply

    def failure(self, reply):
        return loopback.Reply({"error": _error(reply)}, reply.status, reply.headers)

    def stream(self, request, reply, events):
        out = request.handler
        out.send_response(200)
        out.send_header("Content-Type", "text/event-stream")
        out.send_header("Transfer-Encoding", "chunked")
        out.end_headers()
        for event in events if reply.events is None else reply.events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
            out.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        if reply.drop:
            out.close_connection = True
        else:
            out.wfile.write(b"0\r\n\r\n")

    def chunks(self, reply, request, usage):
        def chunk(delta, finish=None):
            return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

        body = request.json
        head = {"id": f"chatcmpl-{next(self._numbers)}", "object": "chat.completion.chunk", "created": 1}
        head["model"] = body.get("model") or body.get("model_id")
        databricks = request.path.startswith("/serving-endpoints")
        if request.path.startswith("/openai"):
            yield {
                "id": "",
                "object": "",
                "created": 0,
                "model": "",
                "choices": [],
                "prompt_filter_results": [],
            }
        if databricks:  # Unasked, and in every chunk.
            head["usage"] = _chat_usage(usage)
        yield chunk({"role": "assistant", "content": ""})
        calls = self._calls(reply)
        yield from map(chunk, self.thinking(reply, calls))
        for piece in self._text(reply):
            yield chunk({"content": [{"type": "text", "text": piece}] if databricks else piece})
        for index, call in enumerate(calls):
            opening = {**call, "index": index, "function": {**call["function"], "arguments": ""}}
            yield chunk({"tool_calls": [opening]})
            for piece in _pieces(call["function"]["arguments"], reply.chunk_size):
                yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
        if reply.error:
            yield self.error_event(reply)
        if reply.cut or reply.drop or reply.error:
            return
        yield chunk({}, _finish(reply))
        yield from self.closing(head, body, _chat_usage(usage))

    def thinking(self, reply, calls):
        """The deltas that carry reasoning. A server that signs its calls does so here."""
        return ({self.reasoning_field: piece} for piece in self._slowly(reply.reasoning, reply))

    def error_event(self, reply):
        return {"error": {**_error(reply), "type": "server_error"}}

    def closing(self, head, body, usage):
        if body.get("stream_options", {}).get("include_usage"):
            yield {**head, "choices": [], "usage": usage}
        yield "[DONE]"

    def _response_events(self, reply, body, usage):
        number, output = next(self._numbers), []
        response = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": body["model"]}
        response |= {"output": output, "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}

        def add(item):
            output.append(item)
            return {"type": "response.output_item.added", "output_index": len(output) - 1, "item": item}

        def delta(kind, piece):
            where = {"item_id": output[-1]["id"], "output_index": len(output) - 1, "content_index": 0}
            return {"type": f"response.{kind}.delta", "delta": piece, **where}

        yield {"type": "response.created", "response": {**response, "status": "in_progress"}}
        yield add({"type": "reasoning", "id": f"rs_{number}", "summary": []})
        for piece in self._slowly(reply.reasoning, reply):
            yield delta("reasoning_summary_text", piece) | {"summary_index": 0}
        if "reasoning.encrypted_content" in body.get("include", ()):
            item = output[0] | {"encrypted_content": f"sealed_rs_{number}"}
            yield {"type": "response.output_item.done", "output_index": 0, "item": item}
        if reply.text:
            yield add({"type": "message", "id": f"msg_{number}", "role": "assistant", "content": []})
            output[-1]["content"] = [{"type": "output_text", "text": reply.text, "annotations": []}]
        for piece in self._text(reply):
            yield delta("output_text", piece)
        for call in self._calls(reply):
            item = {"type": "function_call", "id": f"fc_{call['id']}", "call_id": call["id"]}
            yield add({**item, "name": call["function"]["name"], "arguments": ""})
            output[-1]["arguments"] = call["function"]["arguments"]
            for piece in _pieces(call["function"]["arguments"], reply.chunk_size):
                yield delta("function_call_arguments", piece)
        if reply.error:
            yield {"type": "error", "code": reply.code or "server_error", "message": reply.message}
        if reply.cut or reply.drop or reply.error:
            return
        reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(reply.finish)
        response["status"] = "incomplete" if reason else "completed"
        response["incomplete_details"] = reason and {"reason": reason}
        response["usage"] = {"input_tokens": usage[0], "output_tokens": usage[1], "total_tokens": sum(usage)}
        yield {"type": f"response.{response['status']}", "response": response}

    def _completion(self, reply, body, usage):
        if "input" in body:
            return list(self._response_events(reply, body, usage))[-1]["response"]
        message = {
            "role": "assistant",
            "content": "".join(self._text(reply)),
            "tool_calls": self._calls(reply),
        }
        choice = {"index": 0, "message": message, "finish_reason": _finish(reply)}
        return {"id": "chatcmpl-0", "model": body["model"], "choices": [choice], "usage": _chat_usage(usage)}

    def _slowly(self, text, reply):
        for piece in _pieces(text, reply.chunk_size):
            if reply.delay:
                self.stopping.wait(reply.delay)
            yield piece

    def _text(self, reply):
        yield from self._slowly(reply.text, reply)
        while reply.hold and not reply.hold.wait(0.02) and not self.stopping.is_set():
            pass

    def _calls(self, reply):
        calls = []
        for name, args in reply.calls:
            text = args if isinstance(args, str) else json.dumps(args, ensure_ascii=False)
            function = {
                "name": name,
                "arguments": text[: len(text) // 2] if reply.cut or reply.drop else text,
            }
            calls.append({"id": self.call_id(), "type": "function", "function": function})
        return calls

    def call_id(self):
        return f"call_srv{next(self._numbers)}"

    def wrong_key(self, request):
        """No key at all passes, as on a local server. Set `key` to None to take any."""
        name = "api-key" if _is_dated(request) else "Authorization"
        sent = request.headers.get(name, "").removeprefix("Bearer ")
        if self.key and sent not in (self.key, ""):
            return Reply(status=401, code="invalid_api_key", message=f"Incorrect API key provided: {sent}.")
        return None

    def refusal(self, request, body):
        dated = _is_dated(request)
        if dated and "api-version" not in request.query:
            return Reply(status=404, message="Resource not found")
        unknown = set()
        if request.path.startswith("/serving-endpoints"):
            unknown = set(body) - _DATABRICKS_FIELDS
            unknown |= {"strict" for tool in body.get("tools", ()) if "strict" in tool["function"]}
            if any(each["role"] == "assistant" and _blank(each) for each in body["messages"]):
                return Reply(status=400, message="messages: text content blocks must be non-empty")
        elif dated and request.query["api-version"] < "2024-09-01":
            unknown = set(body) & {"stream_options", "max_completion_tokens"}
        if unknown:
            return Reply(status=400, message=f"Unrecognized request argument supplied: {min(unknown)}")
        reasoning = body["model"].startswith("gpt-6") and body.get("reasoning_effort") != "none"
        if reasoning and "messages" in body and body.get("tools"):
            return Reply(
                status=400, message="Function tools are not supported here. Please use /v1/responses."
            )
        if body["model"].startswith("gpt-6") and "temperature" in body:
            return Reply(status=400, message="Unsupported parameter: 'temperature'.")
        named = [item for item in body.get("input", ()) if "id" in item]
        if body.get("store") is False and any(
            i.get("encrypted_content") != f"sealed_{i['id']}" for i in named
        ):
            return Reply(status=404, message="Item not found. Items are not persisted when `store` is false.")
        return None


def _is_dated(request):
    return request.path.startswith("/openai") and "/v1/" not in request.path


def _broken_history(messages):
    """Each tool call needs its result straight after it, and each result its call."""
    waiting = set()
    for message in [*messages, {"role": "end"}]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                return Reply(status=400, message="Messages with role 'tool' must answer a preceding call.")
            waiting.remove(message["tool_call_id"])
        elif waiting:
            return Reply(status=400, message=f"These tool_call_ids have no response: {sorted(waiting)}")
        else:
            waiting = {call["id"] for call in message.get("tool_calls") or ()}
    return None


def _as_chat(items):
    messages = []
    for item in items:
        if item.get("type") == "function_call":
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": None})
            function = {"name": item["name"], "arguments": item["arguments"]}
            call = {"id": item["call_id"], "type": "function", "function": function}
            messages[-1].setdefault("tool_calls", []).append(call)
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
        elif item.get("role") == "assistant":
            messages.append(
                {"role": "assistant", "content": "".join(part["text"] for part in item["content"])}
            )
        elif "role" in item:
            content = item["content"]
            messages.append(
                {
                    "role": item["role"],
                    "content": content if isinstance(content, str) else [*map(_part, content)],
                }
            )
    return messages


def _part(part):
    if part["type"] == "input_image":
        return {"type": "image_url", "image_url": {"url": part["image_url"]}}
    return {"type": "text", "text": part["text"]}


def _blank(message):
    return (
        not message.get("tool_calls") if message["content"] is None else not str(message["content"]).strip()
    )


def _pieces(text, size):
    return (text[start : start + size] for start in range(0, len(text), size))


def _finish(reply):
    return "tool_calls" if reply.calls and reply.finish == "stop" else reply.finish


def _chat_usage(usage):
    return {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}


def _error(reply):
    kind = "server_error" if reply.status >= 500 else "invalid_request_error"
    return {"message": reply.message, "type": kind, "param": None, "code": reply.code}

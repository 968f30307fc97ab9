"""A stand-in for Anthropic's Messages API, with its rules for thinking and its cache of the prompt."""

import json
import re
from hashlib import sha256
from itertools import accumulate

from tests.servers import loopback
from tests.servers.model import KEY, ModelServer, Reply

_STOP = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
}
_LOOK_BACK = 20  # Blocks before a mark in which an earlier entry is looked for.
_LEAST_CACHED = 1024  # Tokens.


class ClaudeServer(ModelServer):
    def __init__(self):
        super().__init__()
        self.models = ["claude-sonnet-4-5"]
        self.prefixes = []  # For each request, its blocks in the cache's order and without marks.
        self.usages = []
        self._cache = set()
        self._signed = {}  # The thinking block that came with each call, by the call's ID.

    @property
    def env(self):
        return {
            "CHATBOT_MODEL": f"anthropic:{self.models[0]}",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
        }

    def wrong_key(self, request):
        known = request.headers["x-api-key"] == self.key and request.headers["anthropic-version"]
        return None if known else Reply(status=401, message="invalid x-api-key")

    def handle(self, request):
        if request.path != "/v1/messages":
            return self.failure(Reply(status=404, message="Not found"))
        body = request.json
        complaint = next(self._complaints(body), None)
        refusal = self.wrong_key(request) or (complaint and Reply(status=400, message=complaint))
        reply = self.reply_to(_as_chat(body), body, refusal)
        if reply.status != 200:
            return self.failure(reply)
        return self.stream(request, reply, self._events(reply, body))

    def failure(self, reply):
        return loopback.Reply(
            _error(reply, _ERRORS.get(reply.status, "api_error")), reply.status, reply.headers
        )

    def _complaints(self, body):
        messages, thinking = body["messages"], body.get("thinking", {})
        if "max_tokens" not in body or body["max_tokens"] <= thinking.get("budget_tokens", 0):
            yield "`max_tokens` must be greater than `thinking.budget_tokens`."
        if thinking and body.get("temperature", 1) != 1:
            yield "`temperature` may only be set to 1 when thinking is enabled."
        if [each["role"] for each in messages] != (["user", "assistant"] * len(messages))[: len(messages)]:
            yield "messages: roles must alternate"
        if sum("cache_control" in block for block in _blocks(body)) > 4:
            yield "A maximum of 4 blocks with cache_control may be provided."
        for message in messages:
            first = message["content"][0]
            for block in message["content"]:
                if block["type"] == "text" and not block["text"].strip():
                    yield "messages: text content blocks must be non-empty"
                if block["type"] == "thinking" and block.get("signature") != self._signature(
                    block["thinking"]
                ):
                    yield "Invalid `signature` in `thinking` block"
                if block["type"] == "tool_use" and not re.fullmatch(r"[\w-]+", block["id"], re.ASCII):
                    yield "tool_use.id: String should match pattern"
                if block["type"] == "tool_use" and self._signed.get(block["id"], first) != first:
                    yield "Expected `thinking` or `redacted_thinking`, but found `tool_use`."

    def _signature(self, text):
        return sha256(f"{self.port}{text}".encode()).hexdigest()

    def _count(self, body):
        blocks = _blocks(body)
        plain = [json.dumps({k: v for k, v in each.items() if k != "cache_control"}) for each in blocks]
        sizes = list(accumulate(len(each) // 4 for each in plain))
        keys = list(accumulate(plain, lambda key, block: hash((key, block)), initial=0))[1:]
        marks = [
            at for at, block in enumerate(blocks) if "cache_control" in block and sizes[at] >= _LEAST_CACHED
        ]
        reached = (at for mark in marks for at in range(max(0, mark - _LOOK_BACK), mark + 1))
        read = max((sizes[at] for at in reached if keys[at] in self._cache), default=0)
        marked = sizes[marks[-1]] if marks else 0
        self._cache |= {keys[mark] for mark in marks}
        self.prefixes.append(plain)
        self.usages.append(
            {
                "input_tokens": sizes[-1] - marked,
                "cache_read_input_tokens": read,
                "cache_creation_input_tokens": marked - read,
                "output_tokens": 1,
            }
        )
        return self.usages[-1]

    def _events(self, reply, body):
        indexes = iter(range(1000))

        def block(opening, deltas):
            index = next(indexes)
            yield {"type": "content_block_start", "index": index, "content_block": opening}
            yield from ({"type": "content_block_delta", "index": index, "delta": each} for each in deltas)
            yield {"type": "content_block_stop", "index": index}

        message = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [],
        }
        yield {"type": "message_start", "message": message | {"usage": self._count(body)}}
        yield {"type": "ping"}
        thought = {
            "type": "thinking",
            "thinking": reply.reasoning,
            "signature": self._signature(reply.reasoning),
        }
        if reply.reasoning:
            pieces = [
                {"type": "thinking_delta", "thinking": each} for each in self._slowly(reply.reasoning, reply)
            ]
            signature = {"type": "signature_delta", "signature": thought["signature"]}
            yield from block({"type": "thinking", "thinking": "", "signature": ""}, [*pieces, signature])
        if reply.text:
            texts = ({"type": "text_delta", "text": piece} for piece in self._text(reply))
            yield from block({"type": "text", "text": ""}, texts)
        for call in self._calls(reply):
            if reply.reasoning:
                self._signed[call["id"]] = thought
            opening = {"type": "tool_use", "id": call["id"], "name": call["function"]["name"], "input": {}}
            pieces = self._slowly(call["function"]["arguments"], reply)
            yield from block(opening, ({"type": "input_json_delta", "partial_json": each} for each in pieces))
        if reply.error:
            yield _error(reply, "overloaded_error")
        if not (reply.cut or reply.drop or reply.error):
            reason = (
                "tool_use"
                if reply.calls and reply.finish == "stop"
                else _STOP.get(reply.finish, reply.finish)
            )
            usage = {"output_tokens": len(reply.text) // 4 + 1}
            yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
            yield {"type": "message_stop"}


def _error(reply, kind):
    return {
        "type": "error",
        "error": {"type": kind, "message": f"{reply.message} {reply.code or ''}".strip()},
    }


def _blocks(body):
    said = [block | {"role": each["role"]} for each in body["messages"] for block in each["content"]]
    return [*body.get("tools", ()), *body.get("system", ()), *said]


def _as_chat(body):
    messages = [{"role": "system", "content": block["text"]} for block in body.get("system", ())]
    for message in body["messages"]:
        blocks = message["content"]
        for result in _of("tool_result", blocks):
            messages.append(
                {
                    "role": "tool",
                    "tool_call_id": result["tool_use_id"],
                    "content": _content(result["content"]),
                }
            )
        calls = [
            {"id": each["id"], "function": {"name": each["name"], "arguments": json.dumps(each["input"])}}
            for each in _of("tool_use", blocks)
        ]
        if calls or _content(blocks):
            messages.append(
                {"role": message["role"], "content": _content(blocks)}
                | ({"tool_calls": calls} if calls else {})
            )
    return messages


def _of(kind, blocks):
    return [block for block in blocks if block["type"] == kind]


def _content(blocks):
    text = "".join(block["text"] for block in _of("text", blocks))
    urls = ["data:{media_type};base64,{data}".format(**block["source"]) for block in _of("image", blocks)]
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return [{"type": "text", "text": text}, *images] if images else text

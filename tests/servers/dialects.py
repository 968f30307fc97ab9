"""Stand-ins for servers that stray from OpenAI's Chat Completions. Each refuses what the real one is reported to."""

import re

from tests.servers import loopback
from tests.servers.model import KEY, ModelServer, Reply

UNSIGNED = "skip_thought_signature_validator"  # Google's value for a call that Gemini did not make.
_OPAQUE = ("reasoning_content", "reasoning", "reasoning_details", "extra_content", "thoughtSignature")


class Dialect(ModelServer):
    provider = ""
    model = "test-model"
    takes = ()  # Of the fields that carry reasoning and signatures.

    def __init__(self):
        super().__init__()
        self.models = [self.model]
        self.issued = {}  # What must come back, by call ID.

    @property
    def env(self):
        prefix = self.provider.upper()
        spec = f"{self.provider}:{self.model}"
        return {"CHATBOT_MODEL": spec, f"{prefix}_BASE_URL": f"{self.url}/v1", f"{prefix}_API_KEY": KEY}

    def thinking(self, reply, calls):
        self.issued |= {call["id"]: self.sign(reply, call) for call in calls}
        return self.deltas(reply, calls)

    def sign(self, reply, call):
        return reply.reasoning

    def deltas(self, reply, calls):
        return super().thinking(reply, calls)

    def refusal(self, request, body):
        for message in body["messages"]:
            calls = message.get("tool_calls") or ()
            if unknown := {name for each in (message, *calls) for name in each if name in _OPAQUE} - {
                *self.takes
            }:
                return Reply(status=400, message=f"property '{min(unknown)}' is unsupported")
            for call in calls:
                if complaint := self.complaint(message, call):
                    return Reply(status=400, message=complaint)
        return super().refusal(request, body)

    def complaint(self, message, call):
        """What is wrong with a past call, if anything."""


class DeepSeek(Dialect):
    provider, model, takes = "deepseek", "deepseek-reasoner", ("reasoning_content",)

    def complaint(self, message, call):
        sent = message.get("reasoning_content")
        if sent is None or sent != (self.issued.get(call["id"]) or sent):
            return "The `reasoning_content` in the thinking mode must be passed back to the API."
        return None

    def refusal(self, request, body):
        if body.get("response_format", {}).get("type") == "json_schema":
            return Reply(status=400, message="This response_format type is unavailable now")
        return super().refusal(request, body)


class Groq(Dialect):
    provider = "groq"

    def deltas(self, reply, calls):
        inline = f"<think>\n{reply.reasoning}</think>\n\n" if reply.reasoning else ""
        return ({"content": piece} for piece in self._slowly(inline, reply))


class Mistral(Dialect):
    provider, model = "mistral", "magistral-medium-latest"

    def call_id(self):
        return f"Ms{next(self._numbers):07}"

    def deltas(self, reply, calls):
        for piece in self._slowly(reply.reasoning, reply):
            yield {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": piece}]}]}

    def closing(self, head, body, usage):
        return super().closing(head, {"stream_options": {"include_usage": True}}, usage)

    def complaint(self, message, call):
        if not re.fullmatch("[a-zA-Z0-9]{9}", call["id"]):
            return f"Tool call id was {call['id']} but must be a-z, A-Z, 0-9, with a length of 9."
        return None

    def refusal(self, request, body):
        if "stream_options" in body:
            return Reply(status=422, message="Extra inputs are not permitted")
        if "tool user" in " ".join(message["role"] for message in body["messages"]):
            return Reply(status=400, message="Unexpected role 'user' after role 'tool'")
        return super().refusal(request, body)


class Gemini(Dialect):
    provider, model, takes = "gemini", "gemini-3-flash", ("extra_content",)

    def sign(self, reply, call):
        self.attach(call, signature := f"signed-{self.port}-{call['id']}")
        return signature

    def attach(self, call, signature):
        call["extra_content"] = {"google": {"thought_signature": signature}}

    def signature(self, message, call):
        return call.get("extra_content", {}).get("google", {}).get("thought_signature")

    def complaint(self, message, call):
        if self.signature(message, call) != self.issued.get(call["id"], UNSIGNED):
            return "Function call is missing a thought_signature in functionCall parts."
        return None


class GeminiOnOpenRouter(Gemini):
    provider, model, takes = "openrouter", "google/gemini-3-flash", ("reasoning_details",)

    def attach(self, call, signature):
        pass

    def deltas(self, reply, calls):
        for piece in self._slowly(reply.reasoning, reply):
            yield {
                "reasoning": piece,
                "reasoning_details": [{"type": "reasoning.text", "text": piece, "index": 0}],
            }
        for call in calls:
            detail = {
                "type": "reasoning.encrypted",
                "data": self.issued[call["id"]],
                "id": call["id"],
                "index": 0,
            }
            yield {"reasoning_details": [detail]}

    def signature(self, message, call):
        details = message.get("reasoning_details", ())
        return next((each["data"] for each in details if each.get("id") == call["id"]), None)

    def error_event(self, reply):
        return {
            "error": {"code": 502, "message": "Provider returned error", "metadata": {"raw": reply.message}}
        }


class GeminiOnDatabricks(Gemini):
    model, takes = "databricks-gemini-3-pro", ("thoughtSignature",)

    @property
    def env(self):
        return {
            "CHATBOT_MODEL": f"databricks:{self.model}",
            "DATABRICKS_HOST": self.url,
            "DATABRICKS_TOKEN": KEY,
        }

    def attach(self, call, signature):
        call["thoughtSignature"] = signature

    def deltas(self, reply, calls):
        for piece in self._slowly(reply.reasoning, reply):
            yield {"content": [{"type": "reasoning", "summary": [{"type": "summary_text", "text": piece}]}]}

    def signature(self, message, call):
        return call.get("thoughtSignature")


class LMStudio(Dialect):
    provider, takes = "lmstudio", ("reasoning_content",)

    def look_up(self, request):
        if request.path == "/api/v0/models":
            model = {"id": self.model, "max_context_length": 131_072, "loaded_context_length": self.window}
            return loopback.Reply({"data": [model]})
        return super().look_up(request)


class LlamaCpp(Dialect):
    provider, takes = "llamacpp", ("reasoning_content",)

    def look_up(self, request):
        if request.path == "/props":
            return loopback.Reply({"default_generation_settings": {"n_ctx": self.window}})
        return super().look_up(request)

"""The chunks of a Chat Completions stream, in each of the forms that servers give them."""

import json
from contextlib import suppress
from typing import Any

from chatbot.engine.models.connection import ServerError
from chatbot.engine.models.reply import Reply
from chatbot.parts import Json, Usage

_SIGNATURES = ("extra_content", "thoughtSignature", "thought_signature", "provider_specific_fields")


class Chunks:
    """Reads one stream into a reply."""

    def __init__(self, reply: Reply, model: str) -> None:
        self._reply = reply
        self._model = model
        self._opaque: Json = {}

    def read(self, chunk: Json) -> None:
        if usage := chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage"):
            self._reply.usage = _usage(usage)  # Some servers repeat a running total, so the last one counts.
        choice = (chunk.get("choices") or [{}])[0]
        self._delta(choice.get("delta") or choice.get("message") or {})
        if (chunk.get("x_groq") or {}).get("error"):
            raise ServerError(json.dumps(chunk["x_groq"], ensure_ascii=False))
        if chunk.get("errors") or chunk.get("error_code") or chunk.get("object") == "error":
            raise ServerError(json.dumps({**chunk, "choices": None, "usage": None}, ensure_ascii=False))
        if choice.get("error"):
            raise ServerError(json.dumps({"error": choice["error"]}, ensure_ascii=False))
        # A later "stop" must not hide an earlier failure.
        if (reason := choice.get("finish_reason")) not in (None, "", "null") and (
            not self._reply.finish_reason or self._reply.ending == "complete"
        ):
            self._reply.finish_reason = str(reason)

    def _delta(self, delta: Json) -> None:
        field = next((name for name in ("reasoning_content", "reasoning") if delta.get(name)), None)
        if field and isinstance(delta[field], str):
            self._reply.add_reasoning(delta[field])
            self._note(field=field)
        for detail in delta.get("reasoning_details") or ():
            self._detail(detail, shown=bool(field))
        content = delta.get("content") or delta.get("refusal")
        if isinstance(content, str):
            self._reply.add_text(content)
        for block in content if isinstance(content, list) else ():
            self._block(block)
        for fragment in delta.get("tool_calls") or ():
            self._fragment(fragment)

    def _block(self, block: Json) -> None:
        """Mistral and Databricks send content as blocks."""
        kind = block.get("type")
        if kind == "text":
            self._reply.add_text(block.get("text") or "")
        elif kind in ("thinking", "reasoning"):
            pieces = block.get("thinking") or block.get("summary") or []
            for piece in [{"text": pieces}] if isinstance(pieces, str) else pieces:
                self._reply.add_reasoning(piece.get("text") or "")
                self._note(field="content", block=kind, signature=piece.get("signature"))

    def _detail(self, detail: Json, shown: bool) -> None:
        """OpenRouter streams each detail in pieces, and wants it back whole."""
        details = self._opaque.get("details") or []
        field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
        piece = detail.get(field) or "" if field else ""
        if not shown:
            self._reply.add_reasoning(piece)
        last = details[-1] if details else {}
        if (
            field
            and all(last.get(key) == detail.get(key) for key in ("type", "index"))
            and not last.get("signature")
        ):
            last |= {key: value for key, value in detail.items() if value} | {
                field: (last.get(field) or "") + piece
            }
        else:
            self._note(details=[*details, detail])

    def _fragment(self, fragment: Json) -> None:
        function = fragment.get("function") or {}
        arguments = function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments, ensure_ascii=False)
        call_id, name = str(fragment.get("id") or ""), function.get("name") or ""
        if signatures := {key: fragment[key] for key in _SIGNATURES if fragment.get(key)}:
            signatures = {"model": self._model, "fields": signatures}
        if call_id or name or arguments or signatures:
            self._reply.add_call(fragment.get("index"), call_id, name, arguments).opaque |= signatures

    def _note(self, **facts: Any) -> None:
        """Remembers how the reasoning came, which is how it must go back."""
        if facts := {name: value for name, value in facts.items() if value}:
            if not self._opaque:
                self._reply.sign(self._opaque)
            self._opaque |= {"model": self._model, **facts}


def _usage(usage: Json) -> Usage:
    read, written = usage.get("prompt_tokens_details") or {}, usage.get("completion_tokens_details") or {}
    given, made = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    unlisted = max(
        0, _count(usage, "total_tokens") - given - made
    )  # Gemini counts thinking only in the total.
    return Usage(
        input=given,
        output=made + unlisted,
        cached=_count(read, "cached_tokens") or _count(usage, "prompt_cache_hit_tokens"),
        cache_written=_count(read, "cache_write_tokens"),
        reasoning=_count(written, "reasoning_tokens") or unlisted,
    )


def _count(counts: Json, name: str) -> int:
    """An odd count must not cost the answer."""
    with suppress(AttributeError, TypeError, ValueError, OverflowError):
        return max(0, int(counts.get(name) or 0))
    return 0

"""A prompt as Chat Completions messages. Each server gets back the reasoning and signatures that it needs."""

import json
import re
from collections.abc import Sequence
from hashlib import sha256

from chatbot.engine.models.wire import data_url, images_of, text_of, with_images_after_results
from chatbot.engine.request import Utterance
from chatbot.parts import Json, Reasoning, ToolCall, ToolResult
from chatbot.providers import ModelChoice

# Gemini refuses a past tool call that lacks its signature. This is Google's value for a call that has none.
_UNSIGNED = "skip_thought_signature_validator"
_MISTRALS = re.compile("(mi[sx]|magis|minis|codes|devs|pix)tral", re.IGNORECASE)


def chat_messages(system: str, utterances: Sequence[Utterance], choice: ModelChoice) -> list[Json]:
    strict = choice.quirks.strict_history or bool(_MISTRALS.search(choice.name))
    messages: list[Json] = [{"role": "system", "content": system}] if system else []
    for utterance in with_images_after_results(utterances):
        after_tool = bool(messages) and messages[-1]["role"] == "tool"
        if isinstance(result := utterance.parts[0] if utterance.parts else None, ToolResult):
            messages.append(
                {"role": "tool", "tool_call_id": _id(result.call, strict), "content": text_of(utterance)}
            )
        elif utterance.role == "user":
            if strict and after_tool:
                messages.append({"role": "assistant", "content": "…"})
            messages.append(_user(utterance))
        elif answer := _assistant(utterance, choice, strict, after_tool):
            messages.append(answer)
    return messages


def _user(utterance: Utterance) -> Json:
    text = text_of(utterance)
    images = [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in images_of(utterance)]
    return {
        "role": "user",
        "content": [*([{"type": "text", "text": text}] if text else []), *images] if images else text,
    }


def _assistant(utterance: Utterance, choice: ModelChoice, strict: bool, after_tool: bool) -> Json | None:
    text = text_of(utterance)
    calls = [part for part in utterance.parts if isinstance(part, ToolCall)]
    if not calls and not text.strip():  # Claude refuses blank text, alone or beside calls.
        return None
    message: Json = {"role": "assistant", "content": text if text.strip() else None}
    if calls:
        message["tool_calls"] = [_call(call, choice, strict) for call in calls]
    if calls or (after_tool and choice.quirks.needs_reasoning):
        message |= _reasoning(utterance, choice, message["content"])
    if calls and "gemini" in choice.name.lower():
        _sign_for_gemini(message, calls, choice)
    return message


def _call(call: ToolCall, choice: ModelChoice, strict: bool) -> Json:
    function = {"name": call.name, "arguments": json.dumps(call.args, ensure_ascii=False)}
    return {
        "id": _id(call, strict),
        "type": "function",
        "function": function,
        **_own(call.opaque, choice).get("fields", {}),
    }


def _id(call: ToolCall, strict: bool) -> str:
    if not strict or re.fullmatch("[A-Za-z0-9]{9}", call.id):
        return call.id
    return sha256(call.id.encode()).hexdigest()[:9]


def _own(opaque: Json, choice: ModelChoice) -> Json:
    """A gateway serves many makers' models, and none takes another's signature."""
    return opaque if opaque.get("model") == choice.name else {}


def _reasoning(utterance: Utterance, choice: ModelChoice, content: str | None) -> Json:
    parts = [part for part in utterance.parts if isinstance(part, Reasoning)]
    opaque, field = _own(parts[0].opaque, choice) if parts else {}, choice.quirks.reasoning_field
    text = "".join(part.text for part in parts)
    if "details" in opaque:
        return {"reasoning_details": opaque["details"]}
    if choice.quirks.needs_reasoning:
        return {field: text or " "}  # Another server's call has none, and an empty one may be refused.
    if opaque.get("field") != field:
        return {}
    if field != "content":
        return {field: text}
    signature = {"signature": opaque["signature"]} if "signature" in opaque else {}
    block: Json = {"type": "thinking", "thinking": [{"type": "text", "text": text}]}
    if opaque.get("block") == "reasoning":
        block = {"type": "reasoning", "summary": [{"type": "summary_text", "text": text, **signature}]}
    return {"content": [block, *([{"type": "text", "text": content}] if content else [])]}


def _sign_for_gemini(message: Json, calls: list[ToolCall], choice: ModelChoice) -> None:
    if "reasoning_details" in message or any(_own(call.opaque, choice) for call in calls):
        return
    for call in message["tool_calls"]:
        if choice.quirks.signature_form == "openrouter":
            detail = {
                "type": "reasoning.encrypted",
                "data": _UNSIGNED,
                "id": call["id"],
                "format": "google-gemini-v1",
            }
            message.setdefault("reasoning_details", []).append(detail)
        elif choice.quirks.signature_form == "databricks":
            call["thoughtSignature"] = _UNSIGNED
        else:
            call["extra_content"] = {"google": {"thought_signature": _UNSIGNED}}

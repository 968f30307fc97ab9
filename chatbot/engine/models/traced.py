"""A model's request as a span, for whichever tracer is listening to the graph."""

from collections.abc import Awaitable, Callable

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables.config import ensure_config, get_async_callback_manager_for_config

from chatbot.engine.models.wire import data_url, images_of, text_of
from chatbot.engine.request import Completion, Request, Utterance
from chatbot.parts import ToolCall, ToolResult
from chatbot.providers import ModelChoice


async def traced(
    choice: ModelChoice, request: Request, ask: Callable[[], Awaitable[Completion]]
) -> Completion:
    tracers = get_async_callback_manager_for_config(ensure_config())
    if not tracers.handlers:
        return await ask()
    provider = choice.spec.partition(":")[0]
    tracers.add_metadata(
        {"ls_provider": provider, "ls_model_name": choice.name, "ls_model_type": "chat"}, False
    )
    tools = [{"type": "function", "function": function._asdict()} for function in request.functions]
    (span,) = await tracers.on_chat_model_start(
        {"name": choice.spec},
        [[SystemMessage(request.system), *map(_message, request.messages)]],
        name=choice.spec,
        invocation_params={"model": choice.name, "tools": tools},
    )
    try:
        completion = await ask()
    except BaseException as error:
        await span.on_llm_error(error)
        raise
    answer = _answer(Utterance("assistant", completion.parts))
    if used := completion.usage:
        total = used.input + used.output
        answer.usage_metadata = {
            "input_tokens": used.input,
            "output_tokens": used.output,
            "total_tokens": total,
        }
    await span.on_llm_end(LLMResult(generations=[[ChatGeneration(message=answer)]]))
    return completion


def _message(utterance: Utterance) -> BaseMessage:
    if utterance.role == "assistant":
        return _answer(utterance)
    text = text_of(utterance)
    if isinstance(result := utterance.parts[0] if utterance.parts else None, ToolResult):
        return ToolMessage(text, tool_call_id=result.call.id)
    images = [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in images_of(utterance)]
    return HumanMessage([{"type": "text", "text": text}, *images] if images else text)


def _answer(utterance: Utterance) -> AIMessage:
    calls = [part for part in utterance.parts if isinstance(part, ToolCall)]
    return AIMessage(
        text_of(utterance), tool_calls=[{"id": c.id, "name": c.name, "args": c.args} for c in calls]
    )

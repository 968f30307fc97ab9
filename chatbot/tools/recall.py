"""Lets the model look up turns that were folded into the summary."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from chatbot.engine.tool import Context, Kit, Result, Tool
from chatbot.engine.typed import typed_tool
from chatbot.phrases import Phrase
from chatbot.settings import Settings
from chatbot.store.records import Thread

_PASSAGES = 5


class RecallArgs(BaseModel):
    query: str = Field(min_length=1, max_length=400, description="One or two exact words")


async def _recall(args: RecallArgs, context: Context) -> Result:
    head = context.head
    hits = context.store.search.in_branch(head.id, args.query, head.turn, _PASSAGES, without=_RECALL.name)
    passages = [f"Turn {hit.turn}: {hit.snippet}" for hit in hits]
    text = "\n\n".join(passages) or "No earlier turn holds those words. Try fewer or other words."
    return Result(text, data={"passages": passages})


_RECALL: Tool = typed_tool(
    "recall",
    "Search the earlier turns of this conversation, which you no longer see, word for word.",
    RecallArgs,
    _recall,
    lambda args: Phrase(f"Recalling: {args.query}", f"過去の会話を検索: {args.query}"),
    repeatable=True,
    recalls=True,
)


class RecallKit(Kit):
    name = "recall"
    tool_names = (_RECALL.name,)

    async def offer(self, settings: Settings, thread: Thread) -> Sequence[Tool]:
        return [_RECALL]

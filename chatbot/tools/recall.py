"""Lets the model look up turns that were folded into the summary."""

from pydantic import BaseModel, Field

from chatbot.engine.old_tool import Result, Tool, ToolContext
from chatbot.phrases import Phrase


class RecallArgs(BaseModel):
    query: str = Field(min_length=1, max_length=400, description="One or two exact words")


async def _recall(args: RecallArgs, context: ToolContext) -> Result:
    passages = context.search_branch(args.query)
    text = "\n\n".join(passages) or "No earlier turn holds those words. Try fewer or other words."
    return Result(text, text, {"passages": passages})


RECALL = Tool(
    name="recall",
    description="Search the earlier turns of this conversation, which you no longer see, word for word.",
    args=RecallArgs,
    run=_recall,
    label=lambda args: Phrase(f"Recalling: {args.query}", f"過去の会話を検索: {args.query}"),
)

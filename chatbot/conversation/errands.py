"""What `chatbot ask` does, whether in its own process or on a server."""

from chatbot.conversation.conversation import Conversation
from chatbot.errand import EXIT_STATUS, Errand
from chatbot.events import Outcome


async def run_errand(conversation: Conversation, errand: Errand) -> Outcome:
    match errand.action:
        case "send":
            return await conversation.send(errand.text, errand.files, schema=errand.schema)
        case "retry":
            return await conversation.retry(schema=errand.schema)
        case "cancel":
            await conversation.cancel()
        case "keep" if errand.text:
            await conversation.keep(errand.text)
    return "ok"


def exit_status(conversation: Conversation, outcome: Outcome) -> int:
    return conversation.problem.exit_status if conversation.problem else EXIT_STATUS[outcome]

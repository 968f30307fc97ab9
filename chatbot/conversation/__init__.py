"""The public API: turns as streams of events, and queries that return values. Front ends use nothing beneath it."""

from chatbot.conversation.bot import Chatbot
from chatbot.conversation.conversation import Conversation
from chatbot.conversation.history import BranchNode, Spending
from chatbot.conversation.holding import Moved
from chatbot.conversation.persona import personas
from chatbot.conversation.turn import Turn
from chatbot.engine.outcome import TooLong
from chatbot.limits import MESSAGE_BYTES, too_large
from chatbot.store.database import StoreFault
from chatbot.store.ids import new_id, read_uuid
from chatbot.store.records import Hit, Thread

__all__ = [
    "MESSAGE_BYTES",
    "BranchNode",
    "Chatbot",
    "Conversation",
    "Hit",
    "Moved",
    "Spending",
    "StoreFault",
    "Thread",
    "TooLong",
    "Turn",
    "new_id",
    "personas",
    "read_uuid",
    "too_large",
]

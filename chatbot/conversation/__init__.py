"""What a user can do with a thread. Front ends only turn input into these calls, and events into output."""

from chatbot.conversation.conversation import MESSAGE_BYTES, Conversation, too_large
from chatbot.conversation.core import Core

__all__ = ["MESSAGE_BYTES", "Conversation", "Core", "too_large"]

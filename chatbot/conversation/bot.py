"""One chatbot: its settings, its database and its engine, shared by all its threads."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from chatbot.conversation.conversation import Conversation
from chatbot.conversation.loading import Loader, Surround
from chatbot.conversation.reporting import Listener
from chatbot.settings import Settings, load_settings
from chatbot.store import open_store
from chatbot.store.ids import new_id, read_uuid
from chatbot.store.records import Hit, Thread
from chatbot.store.schema import Progress

if TYPE_CHECKING:
    from chatbot.engine.engine import Engine
    from chatbot.engine.tool import Tool

Tools = Sequence["Tool | Callable[..., Any]"]


class Chatbot:
    """Reads the same settings as the command. Close it, or use it with `async with`."""

    def __init__(
        self,
        *,
        tools: Tools = (),
        model: str | None = None,
        db: str | os.PathLike[str] | None = None,
        env_file: str | os.PathLike[str] | None = None,
        settings: Settings | None = None,
        progress: Progress | None = None,
        around_loading: Surround | None = None,
    ) -> None:
        """`progress` hears of a migration, and `around_loading` is entered while the engine is imported."""
        options = {"CHATBOT_MODEL": model, "CHATBOT_DB": os.fspath(db) if db else None}
        settings = settings or load_settings(env_file=Path(env_file) if env_file else None)
        self.settings = settings.with_options(options)
        self.settings.check()
        self.store = open_store(self.settings, progress)
        self.loader = Loader(partial(self._build_engine, tools), around_loading)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def thread(
        self,
        id: str | None = None,
        *,
        listener: Listener | None = None,
        public: bool = False,
        options: Mapping[str, str | None] | None = None,
    ) -> Conversation:
        """A new thread, or the one with this ID or start of an ID. An unknown whole ID opens an empty thread.

        `listener` gets the events of turns that are awaited, and `options` override settings for this one.
        """
        thread = new_id() if id is None else read_uuid(id) or self.find(id).id
        return Conversation(
            self.settings.with_options(options or {}), self.store, self.loader, thread, listener, public
        )

    def threads(self, limit: int | None = None, *, visitors: bool = False) -> list[Thread]:
        """Newest first."""
        return self.store.threads.newest(limit, visitors=visitors)

    def get(self, id: str) -> Thread | None:
        return self.store.threads.get(id)

    def find(self, typed: str) -> Thread:
        """The thread with this ID, or the only one whose ID starts this way. Raises Problem if there is none."""
        return self.store.threads.find(typed)

    def search(self, text: str, limit: int = 30, *, visitors: bool = False) -> list[Hit]:
        return self.store.search.everywhere(text, limit, visitors=visitors)

    def typed(self, limit: int) -> list[str]:
        """What the owner last typed, newest first."""
        return self.store.messages.typed(limit)

    @property
    def deletions(self) -> int:
        """Rises whenever this chatbot erases a thread, so that whoever holds a copy of old text reads again."""
        return self.store.threads.deletions

    async def kit(self, name: str) -> Any:
        """The kit of tools that has this name, for a front end that manages it."""
        return next(kit for kit in (await self.loader.engine()).kits if kit.name == name)

    async def aclose(self) -> None:
        """Stop running turns, keeping their text, and close every connection, server and file."""
        try:
            await self.loader.aclose()
        finally:
            self.store.close()

    def _build_engine(self, tools: Tools) -> Engine:
        from chatbot.toolbox import build_engine

        return build_engine(self.settings, self.store, tools)

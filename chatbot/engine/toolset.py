"""Which of the kits' tools a thread is offered."""

from collections.abc import Callable, Sequence

from chatbot.engine.tool import Kit, Tool
from chatbot.phrases import Phrase
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.store.records import Options, Thread


class FixedKit(Kit):
    def __init__(self, settings: Settings, tools: Sequence[Tool]) -> None:
        super().__init__(settings)
        self._tools = tools

    async def offer(self, settings: Settings, thread: Thread) -> Sequence[Tool]:
        return self._tools


async def available(
    kits: Sequence[Kit], settings: Settings, thread: Thread, notify: Callable[[Phrase], None]
) -> list[Tool]:
    """The tools that the settings allow, whether or not the thread has them switched on."""
    if settings.switch("CHATBOT_NO_TOOLS"):
        return []
    tools: list[Tool] = []
    for kit in kits:
        if kit.guarded or not (thread.public or settings.guard):
            tools += await kit.offer(settings, thread)
            for remark in kit.remarks():
                notify(remark)
    known = {
        *(name for kit in kits for name in kit.tool_names),
        *(n for t in tools for n in (t.name, t.group)),
    }
    if not settings.guard and (unknown := [name for name in thread.options.tools or () if name not in known]):
        names = one_line(", ".join(unknown), 200)
        notify(
            Phrase(
                f"The persona names tools that are not available: {names}. /tools lists the rest.",
                f"ペルソナの tools のうち {names} は使えません。使えるツールは /tools で確認できます。",
            )
        )
    off = disabled(kits, settings, tools)
    return [tool for tool in tools if tool.name.casefold() not in off]


def disabled(kits: Sequence[Kit], settings: Settings, tools: Sequence[Tool] = ()) -> set[str]:
    """A mistyped name is refused, since the tool that it meant would stay on."""
    off = set((settings.get("CHATBOT_DISABLED_TOOLS") or "").casefold().replace(",", " ").split())
    known = [*(name for kit in kits for name in kit.tool_names), *(tool.name for tool in tools)]
    # A server's tools, which are named SERVER__TOOL, are unknown while it is down.
    if {name for name in off if "__" not in name} - {name.casefold() for name in known}:
        raise settings.invalid("CHATBOT_DISABLED_TOOLS", ", ".join(dict.fromkeys(known)))
    return off


def is_on(tool: Tool, options: Options) -> bool:
    names = {tool.name, tool.group}
    chosen = options.tools is None or tool.recalls or tool.unprompted or names & {*options.tools}
    return bool(chosen) and not names & {*options.tools_off}

"""Choosing the model."""

from collections.abc import Iterator

from chatbot.providers import known_specs
from chatbot.terminal.registry import command
from chatbot.terminal.session import Session


def _models(session: Session) -> Iterator[tuple[str, str]]:
    return ((spec, "") for spec in known_specs(session.conversation.settings))


@command("/model [NAME]", "show or switch the model", "モデルを表示、または切り替える", _models)
async def model(session: Session, argument: str) -> None:
    preferences = session.conversation.preferences
    if argument:
        preferences.set_model(argument)
    session.say(f"Model: {preferences.model_name}", f"モデル: {preferences.model_name}")

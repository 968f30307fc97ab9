"""What a forecast or a date is worked out from."""

from dataclasses import dataclass

from chatbot.phrases import Lang
from chatbot.settings import Settings
from chatbot.weather.services.hub import Services


@dataclass(frozen=True)
class Scene:
    settings: Settings
    services: Services
    lang: Lang  # Of the user's message.

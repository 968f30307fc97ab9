"""What maintained lists say of a model: its price, its window and what it accepts. All of it is read offline."""

from contextlib import suppress
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chatbot.parts import Usage
from chatbot.providers.choice import ModelChoice
from chatbot.providers.table import PROVIDERS

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation


def price(usage: Usage, spec: str, server: str = "") -> float | None:
    """The list price of one request in US dollars, or None if it is not known.

    Rates can depend on a request's size, so add up prices and not usages.
    """
    prefix, _, name = spec.partition(":")
    provider = PROVIDERS.get(prefix)
    # OpenAI publishes these weights, so on another server they may be free or cost anything.
    seller = provider.catalogue if provider and not (prefix == "openai" and "gpt-oss" in name) else ""
    found = _look_up(usage, name, server, seller)
    return float(found.total_price) if found else None


def catalogue_window(choice: ModelChoice) -> int | None:
    found = _look_up(Usage(), choice.name, choice.url, choice.entry.catalogue)
    return found.model.context_window if found else None


def profile(name: str) -> dict[str, Any]:
    """LangChain's facts about one of OpenAI's or Anthropic's models. Empty for any other."""
    return _profiles("langchain_anthropic" if name.startswith("claude") else "langchain_openai").get(name, {})


@cache
def _profiles(package: str) -> dict[str, dict[str, Any]]:
    """Loads the data file alone, which is private to the package: importing all of it takes 0.6 s or more."""
    found = find_spec(package)
    assert found and found.origin
    spec = spec_from_file_location("profiles", Path(found.origin).with_name("data") / "_profiles.py")
    assert spec and spec.loader
    spec.loader.exec_module(module := module_from_spec(spec))
    return dict(module._PROFILES)


def _look_up(usage: Usage, name: str, server: str, seller: str) -> PriceCalculation | None:
    """By the server's URL, or else by the provider that the server stands for."""
    import genai_prices
    from genai_prices.data_snapshot import get_snapshot

    with suppress(LookupError):
        seller = get_snapshot().find_provider(None, None, server).id
    with suppress(LookupError, ValueError):
        if seller:
            counts = genai_prices.Usage(
                input_tokens=usage.input,
                output_tokens=usage.output,
                cache_read_tokens=usage.cached,
                cache_write_tokens=usage.cache_written,
            )
            return genai_prices.calc_price(counts, name, provider_id=seller)
    return None

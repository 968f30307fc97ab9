"""The private parts of LangChain that the clients call or override. An upgrade that moves one fails here."""

from inspect import getsource, signature

import pytest

STREAM = ("_astream", "messages stop run_manager")


@pytest.mark.parametrize(
    ("library", "kind", "hook", "parameters"),
    [
        (
            "langchain_openai.chat_models.base",
            "BaseChatOpenAI",
            "_convert_chunk_to_generation_chunk",
            "chunk default_chunk_class base_generation_info",
        ),
        ("langchain_anthropic", "ChatAnthropic", "_make_message_chunk_from_anthropic_event", "event"),
        ("langchain_ibm", "ChatWatsonx", "_create_message_dicts", "messages stop"),
    ],
)
def test_each_hook_is_still_called_while_streaming(library, kind, hook, parameters):
    client = getattr(pytest.importorskip(library), kind)
    for name, expected in (STREAM, (hook, parameters)):
        assert " ".join(signature(getattr(client, name)).parameters).startswith(f"self {expected}")
    assert f"self.{hook}(" in getsource(client._astream)


def test_the_profiles_that_are_read_from_disk_are_the_libraries_own():
    from langchain_anthropic import ChatAnthropic
    from langchain_openai import ChatOpenAI

    from chatbot.providers.catalogue import profile

    for kind, name in ((ChatOpenAI, "gpt-6-luna"), (ChatAnthropic, "claude-sonnet-4-6")):
        assert (
            profile(name)["max_input_tokens"]
            == kind(model=name, api_key="unused").profile["max_input_tokens"]
        )

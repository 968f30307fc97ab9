"""What the command does to its own process, and the library never does to its host."""

import gc
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from chatbot.settings import Settings


@contextmanager
def loading_engine(settings: Settings) -> Iterator[None]:
    # It warns of a refused schema as well as raising, and Python would print that in the middle of the chat.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"langchain_openai\.chat_models\.base")
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)  # Keys get the interpreter promptly.
    gc.disable()  # Imports make almost no garbage, and collecting costs a quarter of their time.
    try:
        from chatbot.engine.tracing import start_tracing

        start_tracing(settings)
        yield
    finally:
        gc.freeze()
        gc.enable()
        sys.setswitchinterval(interval)

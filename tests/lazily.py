"""`pytest -p tests.lazily` makes the tests in this process import as `chatbot ask` does on Python 3.15."""

import sys

from chatbot.cli.lazy import import_lazily

assert sys.version_info >= (3, 15), "Lazy imports need Python 3.15."
import_lazily()

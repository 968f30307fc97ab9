"""Traces for MLflow and LangSmith. Off, and free, unless asked for; never in the way of the chat."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress

from chatbot.extras import require_extra
from chatbot.phrases import Phrase, UsageProblem
from chatbot.redaction import is_secret
from chatbot.settings import Settings

_START_SECONDS = 1.0
_EXIT_SECONDS = 2.0
_RECONNECT_SECONDS = 15
_MLFLOW_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",  # Or it fetches prices from GitHub.
    "MLFLOW_DISABLE_AGENT_HINT": "true",
    "MLFLOW_CONFIGURE_LOGGING": "false",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "5",
    "MLFLOW_ASYNC_TRACE_LOGGING_RETRY_TIMEOUT": "0",
}
_UNSENT = Phrase(
    "MLflow did not answer, so nothing was traced. Check MLFLOW_TRACKING_URI with `chatbot doctor`.",
    "MLflow が応答せず、トレースを記録できませんでした。`chatbot doctor` で接続先を確認してください。",
)

_log = logging.getLogger(__name__)
_mlflow_ready = threading.Event()
_flushes: list[Callable[[], None]] = []


def start_tracing(settings: Settings) -> None:
    if wants_langsmith(settings):
        _start_langsmith(settings)
    if settings.get("MLFLOW_TRACKING_URI"):
        try:
            _start_mlflow(settings)
        except UsageProblem as problem:  # Many people export the URI for other work: they can still chat.
            _log.warning("MLFLOW_TRACKING_URI: %s", problem.phrase.say(settings.lang))


def traced_turn(thread: str) -> AbstractContextManager[None]:
    """Tags the run inside it. LangSmith needs no help: it reads the thread from the graph's config."""
    if not _mlflow_ready.is_set():
        return nullcontext()
    from mlflow.tracing import context

    return context(session_id=thread, tags={"thread": thread})


def finish_tracing() -> None:
    """Send what is still queued, or give up after two seconds."""
    deadline = time.monotonic() + _EXIT_SECONDS
    for sender in [_in_background(flush) for flush in _flushes]:
        sender.join(max(0, deadline - time.monotonic()))
    _flushes.clear()


def wants_langsmith(settings: Settings) -> bool:
    names = ("LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2", "LANGSMITH_TRACING", "LANGCHAIN_TRACING")
    return any(settings.switch(name) for name in list(filter(settings.get, names))[:1])


def find_experiment(settings: Settings) -> None:
    """Choose, or create, the MLflow experiment. Raises if the server does not answer."""
    _load_mlflow(settings)
    import mlflow

    if chosen := settings.get("MLFLOW_EXPERIMENT_ID"):
        mlflow.set_experiment(experiment_id=chosen)
    else:
        mlflow.set_experiment(settings.get("MLFLOW_EXPERIMENT_NAME") or "chatbot")


def _start_langsmith(settings: Settings) -> None:
    from langchain_core.tracers.langchain import wait_for_all_tracers
    from langsmith import configure

    endpoint = "LANGSMITH_ENDPOINT" if settings.get("LANGSMITH_ENDPOINT") else "LANGCHAIN_ENDPOINT"
    _export(settings, ("LANGSMITH_", "LANGCHAIN_"), endpoint)
    logging.getLogger("langsmith").addHandler(logging.NullHandler())
    configure(enabled=True)  # By itself it takes only a lower-case "true".
    _flushes.append(wait_for_all_tracers)


def _start_mlflow(settings: Settings) -> None:
    _load_mlflow(settings)
    import mlflow.langchain

    def connect() -> None:
        while True:
            with suppress(Exception):
                find_experiment(settings)
                break
            tried.set()
            time.sleep(_RECONNECT_SECONDS)
        mlflow.langchain.autolog(run_tracer_inline=True)
        _mlflow_ready.set()
        tried.set()

    def flush() -> None:
        if _mlflow_ready.is_set():
            mlflow.flush_trace_async_logging()
        else:
            _log.warning(_UNSENT.say(settings.lang))

    tried = threading.Event()
    _in_background(connect)
    _flushes.append(flush)
    tried.wait(_START_SECONDS)  # So that a live server has the first turn too.


def _load_mlflow(settings: Settings) -> None:
    """MLflow reads the environment, some of it while being imported."""
    require_extra("mlflow", "mlflow")
    os.environ.update(_MLFLOW_DEFAULTS)
    _export(settings, ("MLFLOW_",), "MLFLOW_TRACKING_URI")
    for library in ("mlflow", "opentelemetry"):
        logging.getLogger(library).addHandler(logging.NullHandler())


def _export(settings: Settings, prefixes: tuple[str, ...], endpoint: str) -> None:
    """Hand a library its variables from the .env too. An endpoint set there gets no exported key."""
    for name in {name for layer in settings.layers.values() for name in layer if name.startswith(prefixes)}:
        if value := settings.key_for(name, endpoint) if is_secret(name) else settings.get(name):
            os.environ[name] = value
        else:
            os.environ.pop(name, None)


def _in_background(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread

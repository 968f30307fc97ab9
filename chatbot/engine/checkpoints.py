"""A thread's checkpoints, for `inspect`."""

import json
from dataclasses import asdict, is_dataclass
from typing import Any

from chatbot.store.database import Database


def own_checkpoints(db: Database, thread: str) -> list[dict[str, Any]]:
    """Oldest first, as plain data."""
    from chatbot.engine.saver import open_saver

    with db.faults():
        saved = [*open_saver(db).list({"configurable": {"thread_id": thread}})]
    found = [
        {
            "id": each.checkpoint["id"],
            "parent": each.parent_config["configurable"]["checkpoint_id"] if each.parent_config else None,
            "time": each.checkpoint["ts"],
            **{key: each.metadata.get(key) for key in ("turn", "step", "source")},
            "values": each.checkpoint["channel_values"],
            "writes": [
                {"task": task, "channel": channel, "value": value}
                for task, channel, value in each.pending_writes or ()
            ],
        }
        for each in reversed(saved)
    ]
    plain: list[dict[str, Any]] = json.loads(json.dumps(found, default=_as_data))
    return plain


def _as_data(value: Any) -> Any:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else repr(value)

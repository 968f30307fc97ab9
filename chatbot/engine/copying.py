"""Checkpoints, carried from one kind of database to another by LangGraph's own savers."""

from itertools import groupby
from operator import itemgetter

from chatbot.engine.saver import open_saver
from chatbot.store.copying import Checkpoints
from chatbot.store.database import Database


def copy_checkpoints(source: Database, target: Database, wanted: Checkpoints) -> None:
    reader, writer = open_saver(source), open_saver(target)
    with source.faults(), target.faults():
        for thread in {thread for thread, _ in wanted}:
            for saved in [*reader.list({"configurable": {"thread_id": thread}})]:
                if (thread, saved.checkpoint["id"]) not in wanted:
                    continue
                parent = saved.parent_config or {"configurable": {"thread_id": thread, "checkpoint_ns": ""}}
                writer.put(parent, saved.checkpoint, saved.metadata, {})
                for task, writes in groupby(saved.pending_writes or (), itemgetter(0)):
                    writer.put_writes(saved.config, [write[1:] for write in writes], task)

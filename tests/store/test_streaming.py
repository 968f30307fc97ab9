"""What a streaming answer writes."""

from chatbot.engine import draft
from tests.servers.model import Reply


async def test_saving_often_writes_no_more_than_a_few_times_the_answer(model, open_chat, monkeypatch):
    monkeypatch.setattr(draft, "_SAVE_SECONDS", 0)
    model.script(Reply(answer := "0123456789" * 4000, chunk_size=400, delay=0.003))
    chat, statements = open_chat(), []
    chat.store.db._connection.set_trace_callback(statements.append)
    assert (await chat.say("Count")).text == answer
    assert sum("INTO pieces" in each for each in statements) > 5
    # Pieces, message and index, and the first piece is indexed too.
    assert sum(each.count("0123456789") for each in statements) <= 4 * 4000
    assert chat.store.db.query("SELECT * FROM pieces") == []


async def test_an_endless_answer_is_stopped_at_the_limit_and_kept(model, open_chat, monkeypatch):
    monkeypatch.setattr(draft, "MOST_CHARACTERS", 100)
    model.script(Reply("word " * 1000, chunk_size=5))
    events = await (chat := open_chat()).say("Go on for ever")
    assert "the limit of 100 characters" in events.text_of("error")
    assert chat.shown[-1] == ("assistant", "word " * 20, "length")

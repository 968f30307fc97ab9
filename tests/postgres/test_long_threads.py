TURNS = 60
_ROWS_READ = """
    SELECT relname, seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes i WHERE i.relid = t.relid)
    FROM pg_stat_user_tables t WHERE relname LIKE 'checkpoint%' AND relname <> 'checkpoint_migrations'
"""


async def test_a_turn_does_not_read_the_checkpoints_of_earlier_turns(url, model, open_chat, postgres_server):
    chat = open_chat()
    for number in range(TURNS):
        assert (await chat.say(f"note {number}")).status == "answered"
    postgres_server.restart()  # Sessions hand in their statistics as they end.
    rows_read = dict(postgres_server.execute(_ROWS_READ, url))
    assert rows_read["checkpoints"] >= TURNS - 1
    assert max(rows_read.values()) <= 10 * TURNS, rows_read

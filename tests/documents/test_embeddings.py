import pytest

from chatbot.files.index.search import update_set
from chatbot.files.index.sets import named_set
from chatbot.phrases import Problem
from chatbot.terminal.progress_bar import ProgressBar
from tests.servers.loopback import Reply

FILES = {"a.txt": "The automobile is red.", "b.txt": "医者は月曜に来ます。", "c.txt": "Drizzle on a heron."}


def test_nothing_is_sent_unless_a_model_is_set(shelf, embeddings):
    del shelf.env["CHATBOT_EMBEDDING_MODEL"]
    shelf.add(FILES)
    assert shelf.names("car") == [] and not embeddings.requests


def test_meaning_and_words_are_searched_together(shelf, embeddings):
    shelf.add(FILES)
    assert shelf.names("car") == ["a.txt"]
    assert shelf.names("heron") == ["c.txt"]
    assert shelf.names("physician, rain or heron") == ["c.txt", "b.txt"]


def test_the_user_is_told_where_the_text_goes_before_it_does(shelf, embeddings):
    told = []

    class Watcher(ProgressBar):
        def notify(self, phrase):
            told.append((phrase.en, len(embeddings.requests)))

    documents = named_set(shelf.settings, "notes").with_paths([str(shelf.write("a.txt", "car"))])
    update_set(shelf.settings, documents, Watcher("en"))
    assert told == [
        (f"Sending the text of 1 passage to mistral:small (127.0.0.1:{embeddings.port}) for embeddings.", 0)
    ]


def test_only_the_passage_that_changed_is_sent_again(shelf, embeddings):
    shelf.add({"a.md": "# One\nA car.\n# Two\nA doctor."})
    embeddings.texts.clear()
    shelf.write("a.md", "# One\nSome\nrain.\n# Two\nA doctor.")
    assert [each["location"] for each in shelf.search("physician")] == ["Two, lines 4-5"]
    assert embeddings.texts == ["physician", "a: One:\n# One\nSome\nrain."]
    assert shelf.search("automobile") == []


@pytest.mark.parametrize("change", ["name", "dimensions"])
def test_another_model_gets_new_vectors(shelf, embeddings, change):
    shelf.add(FILES)
    if change == "name":
        shelf.env["CHATBOT_EMBEDDING_MODEL"] = "mistral:larger"
    else:
        embeddings.padding = 5
    assert shelf.names("car") == ["a.txt"] and "3 passages" in shelf.remarks
    assert shelf.names("doctor") == ["b.txt"] and not shelf.remarks


@pytest.mark.parametrize(
    "reply", [Reply("", 500), Reply({"data": []}), Reply("<html>"), Reply({"data": [1]}), None]
)
def test_a_failing_provider_leaves_the_search_by_words(shelf, embeddings, reply):
    shelf.add(FILES)
    embeddings.answer_next(reply)
    assert shelf.names("heron") == ["c.txt"] and "Searched by words alone" in shelf.remarks


def test_a_rate_limit_is_waited_out(shelf, embeddings):
    embeddings.answer_next(Reply("", 429, {"Retry-After": "0"}))
    shelf.add(FILES)
    assert len(embeddings.texts) == 3


def test_a_refusal_hides_the_key_and_keeps_the_words(shelf, embeddings):
    shelf.env["MISTRAL_API_KEY"] = "a-wrong-key"
    with pytest.raises(Problem, match="HTTP 401") as raised:
        shelf.add(FILES)
    assert "a-wrong-key" not in str(raised.value) and "3 passages" in shelf.docs()

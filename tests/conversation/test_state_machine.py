"""Any sequence of actions agrees with a plain model of the tree: on what is shown, and on what is sent."""

import asyncio
from dataclasses import dataclass, field
from itertools import count

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.drivers import Chat
from tests.servers.model import Reply

ANY = st.integers(0, 50)
QUESTION = 'For what time? (for example "morning", "8 pm" or "all day")'


@dataclass(frozen=True)
class Turn:
    prompt: str
    ending: str  # answered, failed, waiting, cancelled, or dropped for another question.
    time: str = ""
    answer: str = ""

    @property
    def weather(self):
        return "weather" in self.prompt

    def shown(self):
        rows = [("user", self.prompt, "complete")]
        if self.weather:
            rows.append(("assistant", QUESTION, "waiting" if self.ending == "waiting" else "complete"))
        if self.time:
            rows += [("user", self.time, "complete"), ("tool", self.time, "complete")]
        if self.ending in ("answered", "failed", "cancelled"):
            rows.append(("assistant", self.answer, self.ending.replace("answered", "complete")))
        return rows

    def sent(self):
        """The user's and the model's own words. A reply reaches the model with the call's result."""
        return [text for text in (self.prompt, self.answer) if text]


@dataclass
class Tree:
    branches: list = field(default_factory=lambda: [()])
    current: int = 0
    unused: set = field(default_factory=set)  # Branches made by a rewind, and not written on since.

    def branch_off(self, turns):
        if self.current not in self.unused:
            self.branches.append(())
            self.current = len(self.branches) - 1
        self.branches[self.current] = turns
        self.unused.add(self.current)


def test_the_product_agrees_with_a_simple_model_of_the_tree(database, model, env):
    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.loop = asyncio.new_event_loop()
            self.env = env | {"CHATBOT_DB": database.fresh(), "CHATBOT_LOCATION": "Tokyo"}
            self.chat = Chat(self.env)
            self.trees = {self.chat.id: Tree()}
            self.numbers = count()

        def teardown(self):
            self.loop.run_until_complete(self.chat.close())
            self.loop.close()

        @property
        def tree(self):
            return self.trees[self.chat.id]

        @property
        def turns(self):
            return self.tree.branches[self.tree.current]

        @property
        def waiting(self):
            return bool(self.turns) and self.turns[-1].ending == "waiting"

        def say(self, line, status="ok"):
            events = self.loop.run_until_complete(self.chat.say(line))
            assert events.status == status, events
            return events

        def write(self, turns):
            self.tree.branches[self.tree.current] = turns
            self.tree.unused.discard(self.tree.current)

        def run(self, line, earlier, prompt, time="", fail=False):
            """Say a line that reaches the model, and expect the branch to become `earlier` and one more."""
            answer = f"A{next(self.numbers)}"
            if "weather" in prompt and not time:
                reply, turn = Reply(calls=[("get_weather", {})]), Turn(prompt, "waiting")
            elif fail:
                reply, turn = Reply(status=401), Turn(prompt, "failed", time)
            else:
                reply, turn = answer, Turn(prompt, "answered", time, answer)
            model.prompts.clear()
            model.script(reply)
            self.say(line, turn.ending)
            [messages] = model.prompts
            words = [m["content"] for m in messages if m["role"] in ("user", "assistant")]
            expected = [text for each in (*earlier, Turn(prompt, "", time)) for text in each.sent()]
            assert [w for w in words if w not in (None, "", QUESTION, "(No answer was given.)")] == expected
            assert not time or time in messages[-1]["content"]
            self.write((*earlier, turn))

        def new_prompt(self, weather):
            number = next(self.numbers)
            return "What is the weather tomorrow?" if weather else f"Tell me about topic{number}"

        def open_turn(self, prompt, fail=False):
            earlier = self.turns
            if self.waiting:
                earlier = (*earlier[:-1], Turn(earlier[-1].prompt, "dropped"))
            self.run(prompt, earlier, prompt, fail=fail)

        @rule(fail=st.booleans())
        def send_or_fail(self, fail):
            self.open_turn(self.new_prompt(weather=False), fail)

        @precondition(lambda self: not self.waiting)
        @rule()
        def interrupt(self):
            self.open_turn(self.new_prompt(weather=True))

        @precondition(lambda self: self.waiting)
        @rule(hour=st.integers(13, 23), fail=st.booleans())
        def answer(self, hour, fail):
            self.run(f"{hour}:00", self.turns[:-1], self.turns[-1].prompt, f"{hour}:00", fail)

        @precondition(lambda self: self.waiting)
        @rule()
        def cancel(self):
            self.say("/cancel")
            self.write((*self.turns[:-1], Turn(self.turns[-1].prompt, "cancelled")))

        def up_to(self, number):
            """A question that was dropped for a later turn waits again once that turn is gone."""
            kept = self.turns[:number]
            if kept and kept[-1].ending == "dropped":
                return (*kept[:-1], Turn(kept[-1].prompt, "waiting"))
            return kept

        @precondition(lambda self: self.turns)
        @rule()
        def retry(self):
            *earlier, last = self.turns
            self.tree.branch_off(())
            self.run("/retry", earlier, last.prompt, last.time)

        @precondition(lambda self: self.turns)
        @rule(pick=ANY)
        def rewind(self, pick):
            keep = pick % len(self.turns)
            self.say(f"/rewind {keep}")
            self.tree.branch_off(self.up_to(keep))

        @precondition(lambda self: self.turns)
        @rule(pick=ANY, weather=st.booleans())
        def edit(self, pick, weather):
            earlier, prompt = self.turns[: pick % len(self.turns)], self.new_prompt(weather)
            self.tree.branch_off(())
            self.run(f"/edit {len(earlier) + 1} {prompt}", earlier, prompt)

        @precondition(lambda self: len(self.tree.branches) > 1)
        @rule(pick=ANY)
        def branch(self, pick):
            self.tree.current = pick % len(self.tree.branches)
            self.say(f"/branch {self.tree.current + 1}")

        @precondition(lambda self: self.turns)
        @rule(pick=ANY)
        def fork(self, pick):
            kept = self.up_to(pick % len(self.turns) + 1)
            events = self.say(f"/fork {len(kept)}")
            self.trees[events.thread] = Tree([kept])
            assert len(events.of("question")) == self.waiting

        @precondition(lambda self: self.turns)
        @rule(pick=ANY, node=st.sampled_from(["model", "check", "tools"]))
        def replay(self, pick, node):
            earlier = self.turns[: pick % len(self.turns)]
            turn = self.turns[len(earlier)]
            rows = self.say(f"/steps {len(earlier) + 1}").text_of("notice").splitlines()
            steps = [row.split()[0] for row in rows if row.endswith(node)]
            if not steps or not rows[1].endswith("model"):  # Some went with a deleted thread.
                return
            self.tree.branch_off(())
            if node == "check":
                self.say(f"/replay {steps[0]}", "waiting")
                self.write((*earlier, Turn(turn.prompt, "waiting")))
            else:
                self.run(f"/replay {steps[0]}", earlier, turn.prompt, turn.time * (node == "tools"))

        @rule(pick=ANY)
        def switch(self, pick):
            events = self.say(list(self.trees)[pick % len(self.trees)])
            assert len(events.of("question")) == self.waiting

        @precondition(lambda self: self.turns and len(self.trees) > 1)
        @rule()
        def delete(self):
            del self.trees[self.chat.id]
            self.trees[self.say("/delete --yes").thread] = Tree()

        @rule()
        def restart(self):
            self.loop.run_until_complete(self.chat.close())
            self.chat = Chat(self.env, self.chat.id)

        @invariant()
        def show_agrees(self):
            expected = [row for turn in self.turns for row in turn.shown()]
            shown = self.chat.shown
            assert len(shown) == len(expected), shown
            for (role, content, status), wanted in zip(shown, expected, strict=True):
                # Of a forecast, only its hour is modelled.
                hour = role == "tool" and wanted[1] in content and wanted[1]
                assert (role, hour or content, status) == wanted

        @invariant()
        def only_threads_with_messages_are_listed(self):
            listed = {thread.id for thread in self.chat.store.threads.newest()}
            assert listed == {thread for thread, tree in self.trees.items() if any(tree.branches)}

    options = {
        "derandomize": True,
        "database": None,
        "deadline": None,
        "phases": [Phase.generate],  # Shrinking a failure takes five minutes.
        "suppress_health_check": list(HealthCheck),
    }
    examples = 25 if database.kind == "sqlite" else 8  # The logic is shared, and making a database is slow.
    run_state_machine_as_test(
        Machine, settings=settings(max_examples=examples, stateful_step_count=40, **options)
    )

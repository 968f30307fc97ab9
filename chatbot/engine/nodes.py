"""The five steps of a turn. They dispatch: the responder gives the words, and each tool asks its own questions."""

from dataclasses import replace

from langgraph.types import interrupt

from chatbot.engine import calls
from chatbot.engine.citations import sources
from chatbot.engine.draft import Draft
from chatbot.engine.outcome import Unanswered
from chatbot.engine.run import Run
from chatbot.engine.running import run_together
from chatbot.engine.state import State, pending
from chatbot.events import Refused
from chatbot.parts import Question, Text
from chatbot.phrases import Phrase

_EMPTY = Phrase(
    "The model gave no answer. /retry asks again.", "モデルが何も答えませんでした。/retry でやり直せます。"
)


async def guard(run: Run, _: State) -> State:
    """The responder picks calls or a refusal, and none of a model's words are shown or stored."""
    chosen, details = await run.responder.choose(run, run.guard.instructions, [run.guard.refuse])
    if chosen and all(call.name in run.tools and not call.barred for call in chosen):
        made = calls.reviewed(run, [replace(call, opaque={}) for call in chosen])
        run.append("answer", *calls.distinct_ids(made), details=details)
        return run.then("check", made)
    refusal = run.guard.refusal.say(run.lang)
    run.append("answer", Text(refusal), status="refused", details=details)
    run.emit(Refused(refusal))
    return run.then("__end__")


async def model(run: Run, _: State) -> State:
    """The responder streams an answer, or calls tools."""
    for hear in run.listeners if run.head.kind == "prompt" else ():
        hear(run)
    may_call = calls.may_call(run)
    with Draft(run) as draft:
        completion, details = await run.responder.answer(run, draft, may_call)
        if completion.calls and may_call:
            draft.finish(completion.parts, details)
            return run.then("check", calls.reviewed(run, completion.calls))
        if not completion.text.strip():
            raise Unanswered(_EMPTY, "failed")
        said = [part for part in completion.parts if part not in completion.calls]
        draft.finish([*said, *sources(run, completion.text)], details)
    return run.then("__end__")


async def check(run: Run, state: State) -> State:
    """The tools look at the calls that are next to run, and one of them may have a question."""
    batch, later = calls.next_batch(run, pending(state))
    # Past the limit nothing runs, so nothing is asked.
    for asker, own in calls.by_asker(run, batch) if len(run.results()) < calls.most_calls(run) else ():
        verdict = await asker.check(own, run)
        if isinstance(verdict, Question):
            waiting = (*calls.spliced(batch, own, verdict.calls), *later)
            run.append("question", replace(verdict, calls=waiting, tool=own[0].name, again=run.again))
            return run.then("ask", waiting)
        batch = calls.spliced(batch, own, verdict)
    run.cleared = calls.without_repeats(run, batch)
    return run.then("tools", [*run.cleared, *later])


async def ask(run: Run, state: State) -> State:
    """The graph's one interrupt. The tool that asked reads the reply."""
    [question] = run.store.messages.get(state["head"]).of(Question)
    run.head = run.store.messages.get(interrupt({"missing": question.missing, "text": question.text}))
    run.again |= question.again
    asker, own = calls.awaiting(run, question)
    verdict = await asker.read(replace(question, calls=own), run.head.content, run)
    if verdict == "new_turn":
        run.rewrite(kind="prompt", turn=run.head.turn + 1)
        run.again = False
        return run.then(run.opening)
    if verdict == "cancel":
        words = Text(Phrase("All right.", "わかりました。").say(run.lang))
        run.append("answer", words, status="cancelled")
        run.emit(words)
        return run.then("__end__")
    return run.then("check", calls.spliced(question.calls, own, verdict))


async def tools(run: Run, state: State) -> State:
    """Runs the calls that `check` has just cleared. A replay has cleared none, so it goes back there."""
    cleared, run.cleared = run.cleared, None
    if cleared is None:
        return run.then("check", pending(state))
    later = pending(state)[len(cleared) :]
    if question := await run_together(run, cleared, later):
        return run.then("ask", question.calls)
    return run.then("check" if later else "model", later)

"""`chatbot ask`: one turn, for scripts and pipes."""

import sys
from argparse import Namespace

from chatbot.cli.arguments import CHAT, arg, flag
from chatbot.cli.asking.question import Attach, Question
from chatbot.cli.lazy import import_lazily
from chatbot.errand import EXIT_STATUS
from chatbot.parts import Json
from chatbot.phrases import Phrase, UsageProblem
from chatbot.settings import Settings
from chatbot.terminal.choosing import choose_output
from chatbot.terminal.output import Output
from chatbot.terminal.style import can_draw

SUMMARY = Phrase("ask one question", "1 回だけ質問する")
ARGUMENTS = [
    arg(
        "text",
        "the question; piped input is added",
        "質問（パイプ入力も追加されます）",
        nargs="*",
        action="extend",
        metavar="TEXT",
    ),
    arg(
        "-a --attach",
        "add files, folders, globs or URLs",
        "ファイル、フォルダ、glob、URL を添付する",
        nargs="+",
        action=Attach,
        default=[],
        metavar="PATH",
    ),
    arg(
        "--schema",
        "print only JSON that fits this JSON Schema",
        "この JSON Schema に合う JSON だけを出力する",
        metavar="JSON|FILE",
    ),
    flag("--code", "print only the first code block", "最初のコードブロックだけを出力する"),
    flag("--no-stdin", "leave standard input unread", "標準入力を読まない"),
    arg("--server", "run the turn on a `chatbot serve`", "`chatbot serve` 上で実行する", metavar="URL"),
    *CHAT,
]
_NO_REPLY = Phrase(
    "--no-save keeps no thread to reply on. Ask again with that detail, or with --allow for an approval.",
    "--no-save ではスレッドが残らないため、返答できません。質問に含めるか、承認なら --allow を付けてやり直してください。",
)


def run(settings: Settings, args: Namespace) -> int:
    import_lazily()
    output, schema = _output(settings, args)
    question = Question(args, schema, output)
    if args.server != "" and settings.get("CHATBOT_SERVER"):
        from chatbot.cli.asking.remote import ask
    else:
        from chatbot.cli.asking.local import ask
    status = ask(question, settings, args, output)
    if status == EXIT_STATUS["waiting"] and args.no_save:
        output.remark(_NO_REPLY.say(settings.lang))
    return status or int(getattr(output, "misshapen", False))


def _output(settings: Settings, args: Namespace) -> tuple[Output, Json | None]:
    """How the answer is printed, and the schema that it must follow."""
    if args.schema is None and not args.code:
        return choose_output(settings.lang, sys.stderr, json=args.json, draw=can_draw(sys.stdout)), None
    if args.schema is not None and args.code:
        raise UsageProblem(
            "Give --schema or --code, not both.", "--schema と --code は同時に指定できません。"
        )
    from chatbot.cli.asking.code import first_code
    from chatbot.cli.asking.shaped import ShapedOutput

    if args.code:
        return ShapedOutput(settings.lang, lambda said: first_code("\n\n".join(said)), json=args.json), None
    from chatbot.cli.asking.schema import Schema

    schema = Schema(args.schema)
    return ShapedOutput(settings.lang, lambda said: schema.valid_json(said[-1]), json=args.json), schema.json

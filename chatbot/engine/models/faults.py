"""What a failed request means for the user.

LangChain's classes count as evidence, but so does wording: many servers give every fault the same status.
"""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from json import dumps, loads
from math import ceil
from typing import Literal
from urllib.parse import urlsplit

from chatbot.engine.models.connection import WEB_PAGE
from chatbot.engine.models.wire import text_of
from chatbot.engine.request import Request
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.providers import ModelChoice
from chatbot.providers.endpoints import recognised, withheld_key
from chatbot.redaction import without

Kind = Literal["busy", "overflow", "no_tools", "filtered", "rejected", "cut", "fatal"]

_LONGEST_REPLY = 20_000
_SMALLEST_WINDOW = 8_000  # Characters.
# An error inside a stream often has a name in place of a status.
_STATUS_BY_NAME = {
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "api_error": 500,
    "timeout_error": 504,
    "overloaded_error": 529,
    "invalid_request_error": 400,
}


@dataclass(frozen=True)
class Fault:
    kind: Kind
    phrase: Phrase
    retry_after: float | None = None
    refusal: str = ""  # The server's words, if it found fault with the request itself.


@dataclass(frozen=True)
class _Rule:
    kind: Kind
    evidence: str  # A pattern for "status=NNN", the classes in the error's chain, and the server's reply.
    en: str
    ja: str


# The first match wins. Wording comes before status, which servers choose freely for the same fault.
_RULES = (
    _Rule(
        "fatal",
        r"status=401|ModelAuthentication|InvalidCredentialsError|invalid_api_key|api key not valid|invalid access token",
        "{host} did not accept the key. {key_en}",
        "{host} がキーを受け付けませんでした。{key_ja}",
    ),
    _Rule(
        "fatal",
        r"status=429.*\blimit: 0\b",
        "Your plan at {host} does not include {model}, so waiting will not help. Check the plan, or switch with /model.",
        "{host} のプランに {model} が含まれていないため、待っても使えません。プランを確認するか、/model で切り替えてください。",
    ),
    _Rule(
        "fatal",
        r"status=402|insufficient_quota|token_quota_reached|credit balance",
        "The account at {host} has no quota left. Check its plan and billing, or switch with /model.",
        "{host} の利用枠が残っていません。プランと支払い設定を確認するか、/model で切り替えてください。",
    ),
    _Rule(
        "overflow",
        r"status=413|ContextOverflow|context_length_exceeded|exceed_context_size|string_above_max_length"
        r"|(maximum|exceeds? the( available)?) context|(prompt|input) is too long|request too large"
        r"|input tokens?.{0,40}exceed|\bn_keep\b.*\bn_ctx\b|context (size|length|window).{0,20}exceeded"
        r"|exceed context limit|loaded with (a )?context length|greater than the context length",
        "The conversation is too long for {model}. Lower CHATBOT_CONTEXT_TOKENS, or start again with /new.",
        "会話が {model} には長すぎます。CHATBOT_CONTEXT_TOKENS を小さくするか、/new で新しく始めてください。",
    ),
    _Rule(
        "filtered",
        r"status=400.*(content_filter|content_policy_violation|ResponsibleAIPolicyViolation)|invalid_prompt",
        "The provider's content filter blocked this message. Try other words.",
        "プロバイダーのコンテンツフィルターがこのメッセージをブロックしました。表現を変えてみてください。",
    ),
    _Rule(
        "fatal",
        r"status=4.*(use|only supported in) (the )?/?v1/responses",
        "{model} takes this request only on the Responses API. Set CHATBOT_API=responses.",
        "{model} は Responses API でのみ使えます。CHATBOT_API=responses を設定してください。",
    ),
    _Rule(
        "no_tools",
        r"not support (tool|function)|support tool use|tools param requires|enable-auto-tool-choice"
        r"|(tools?|tool use|(tool|function) calling)\W+(is |are )?not supported",
        "{model} cannot use tools. Choose one that can with /model.",
        "{model} はツールを使えません。/model で対応するモデルを選んでください。",
    ),
    _Rule(
        "rejected",
        r"image input|not support (image|vision)|image_url is only supported",
        "{model} cannot read images. Choose one that can with /model.",
        "{model} は画像を読めません。/model で対応するモデルを選んでください。",
    ),
    _Rule(
        "fatal",
        r"status=4(00|22).*(\btemperature\b|max_(completion_|output_)?tokens)",
        "{model} refused a setting ({said}). Change or unset CHATBOT_TEMPERATURE or CHATBOT_MAX_TOKENS.",
        "設定が拒否されました（{said}）。CHATBOT_TEMPERATURE か CHATBOT_MAX_TOKENS を見直してください。",
    ),
    _Rule(
        "fatal",
        r"status=404|model_not_(found|supported)|not a valid model",
        "{host} does not have {model} ({said}). {find_en}",
        "{host} に {model} が見つかりません（{said}）。{find_ja}",
    ),
    _Rule(
        "fatal",
        r"status=403",
        "{host} denied access to {model} ({said}). Check {key} and what it is allowed to use.",
        "{host} が {model} の利用を拒否しました（{said}）。{key} とその権限を確認してください。",
    ),
    _Rule(
        "busy",
        r"status=429|rate_limit",
        "{host} is limiting requests ({said}). Wait a little, then use /retry.",
        "{host} がリクエストを制限しています（{said}）。少し待ってから /retry してください。",
    ),
    _Rule(
        "busy",
        r"status=(408|409|5\d\d)|ModelAPIError|server_error|overloaded|Error event occurred|without sending a response",
        "{host} had a server error ({said}). Wait a little, then use /retry.",
        "{host} でサーバーエラーが起きました（{said}）。少し待ってから /retry してください。",
    ),
    _Rule(
        "rejected",
        r"status=4(00|15|22)",
        "{host} refused this request ({said}). Change the message, or switch with /model.",
        "{host} に拒否されました（{said}）。メッセージを変えるか、/model で切り替えてください。",
    ),
    _Rule(
        "fatal",
        r"CERTIFICATE_VERIFY_FAILED|SSLCertVerificationError",
        "The certificate of {host} is not trusted. Check {url}, or export SSL_CERT_FILE with your CA's file.",
        "{host} の証明書を信頼できません。{url} か、環境変数 SSL_CERT_FILE を確認してください。",
    ),
    _Rule(
        "fatal",
        r"ConnectError|ConnectTimeout|ProxyError|socksio",
        "Cannot connect to {host}. {reach_en}",
        "{host} に接続できません。{reach_ja}",
    ),
    _Rule(
        "cut",
        r"status=None.*(Read|Write|Pool|Model)Timeout",
        "{model} stalled: nothing came for {timeout:g} s. Use /retry, or raise CHATBOT_TIMEOUT.",
        "応答が {timeout:g} 秒間止まりました。/retry するか、CHATBOT_TIMEOUT を増やしてください。",
    ),
    _Rule(
        "cut",
        r"RemoteProtocolError|ReadError|WriteError|JSONDecodeError",
        "The answer was cut off before its end. Use /retry.",
        "回答が途中で切れました。/retry でやり直せます。",
    ),
    _Rule(
        "fatal",
        r"",
        "{model} failed ({said}). Use /retry, or run `chatbot doctor`.",
        "{model} の呼び出しに失敗しました（{said}）。/retry するか、`chatbot doctor` を実行してください。",
    ),
)


def diagnose(error: Exception, choice: ModelChoice) -> Fault:
    if isinstance(error, Problem):
        return Fault("fatal", error.phrase)
    response, body = getattr(error, "response", None), getattr(error, "body", None)
    if WEB_PAGE in getattr(response, "headers", ()):
        host, url = urlsplit(choice.url).netloc, choice.entry.url_setting
        phrase = Phrase(
            f"{host} answered with a web page, not a model's reply. Check {url}, which often ends in /v1.",
            f"{host} からモデルの応答ではなく Web ページが返りました。{url}（多くは /v1 で終わります）を確認してください。",
        )
        return Fault("fatal", phrase)
    status = getattr(response or error, "status_code", None)
    if response is not None and status != 200:
        reply, detail = response.text, ""
    else:
        reply = dumps(body, ensure_ascii=False) if isinstance(body, dict) else str(body or error)
        detail = " ".join(map(str, _chain(error)))[:_LONGEST_REPLY]
    reply = without(reply[:_LONGEST_REPLY], [choice.key])
    if status in (None, 200):
        status = _status_in(reply)
    causes = " ".join(kind.__name__ for cause in _chain(error) for kind in type(cause).__mro__)
    evidence = f"status={status} {causes} {reply} {detail}"
    rule = next(rule for rule in _RULES if re.search(rule.evidence, evidence, re.IGNORECASE | re.DOTALL))
    said = one_line(f"{status}: " * bool(status) + without(_message(reply), [choice.key]), 300)
    words = {**_names(choice), "said": said.rstrip(".: ") or type(error).__name__}
    phrase = Phrase(rule.en.format_map(words), rule.ja.format_map(words))
    refusal = reply if status in (400, 422) and rule.kind not in ("overflow", "filtered") else ""
    return Fault(rule.kind, phrase, _retry_after(getattr(response, "headers", {}), reply), refusal)


def silence(choice: ModelChoice, request: Request) -> Fault:
    """A stream with nothing in it. That is how LM Studio, under any name, may report an overflow."""
    is_long = sum(len(text_of(each)) for each in request.messages) > _SMALLEST_WINDOW
    if choice.quirks.local == "lmstudio" or (
        is_long and not choice.quirks.local and not recognised(choice.url)
    ):
        return diagnose(ValueError("context_length_exceeded"), choice)
    host, url = urlsplit(choice.url).netloc, choice.entry.url_setting
    phrase = Phrase(
        f"{host} sent an empty answer. Use /retry; if it happens again, check {url}.",
        f"{host} から空の応答が返りました。/retry しても続く場合は {url} を確認してください。",
    )
    return Fault("cut", phrase)


def _status_in(reply: str) -> int | None:
    if found := re.search(r'"(?:code|status|status_code)"\s*:\s*"?([45]\d\d)\b', reply):
        return int(found[1])
    return next((status for name, status in _STATUS_BY_NAME.items() if f'"{name}"' in reply), None)


def _names(choice: ModelChoice) -> dict[str, object]:
    provider = choice.entry
    url = provider.url_setting
    variable = provider.keys[0] if provider.keys else url
    key = Phrase(
        f"Check {variable}, or run `chatbot setup`.",
        f"{variable} を確認するか、`chatbot setup` を実行してください。",
    )
    if choice.key_withheld:
        key = withheld_key(provider)
    find = Phrase(
        f"Check the name with `chatbot models`, and {url}.",
        f"`chatbot models` で名前を、あわせて {url} を確認してください。",
    )
    reach = Phrase(
        f"Check the network and {url}, then use /retry.",
        f"ネットワークと {url} を確認して /retry してください。",
    )
    if provider.name == "ollama":
        find = Phrase(
            f"Run `ollama pull {choice.name}`.", f"`ollama pull {choice.name}` を実行してください。"
        )
        reach = Phrase(
            f"Run `ollama serve`, or check {url}.", f"`ollama serve` を実行するか、{url} を確認してください。"
        )
    elif provider.name == "azure":
        find = Phrase(
            f"Check the deployment's name (AZURE_OPENAI_MODEL_NAME), {url} and the API version.",
            f"デプロイ名（AZURE_OPENAI_MODEL_NAME）、{url}、API バージョンを確認してください。",
        )
    return {
        "model": choice.spec,
        "host": urlsplit(choice.url).netloc,
        "url": url,
        "key": variable,
        "key_en": key.en,
        "key_ja": key.ja,
        "timeout": choice.timeout,
        "find_en": find.en,
        "find_ja": find.ja,
        "reach_en": reach.en,
        "reach_ja": reach.ja,
    }


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _message(reply: str) -> str:
    """The sentence in an error body, however deeply a server nests it. OpenRouter's real cause is under "raw"."""
    for names in ("raw", "message|error|detail|msg"):
        if found := re.search(rf'"(?:{names})"\s*:\s*("(?:[^"\\]|\\.)+")', reply):
            with suppress(ValueError):
                text = str(loads(found[1]))
                return _message(text) if text.lstrip().startswith(("{", "[")) else text
    if found := re.search(r"""\bmessage=(['"])(.+?)\1[,)]""", reply):  # LangChain gives the repr of some.
        return found[2]
    return re.sub(r"<[^<>]*>", " ", reply)  # A gateway's HTML page.


def _retry_after(headers: Mapping[str, str], reply: str) -> float | None:
    if found := re.search(r'(?:"retryDelay"\s*:\s*"|retry in )(\d{1,9}(\.\d+)?)s', reply):  # Gemini.
        return ceil(float(found[1]))
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return None

"""How a model's answer ended, and what a failed request means for the user.

Errors are read by status and wording, not by class: two HTTP libraries and many servers raise them.
"""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from json import loads
from typing import Any, Literal
from urllib.parse import urlsplit

from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.providers import PROVIDERS, ModelChoice
from chatbot.redaction import without

Ending = Literal["complete", "length", "filtered", "cut"]
Kind = Literal["busy", "overflow", "no_tools", "filtered", "rejected", "cut", "fatal"]


@dataclass(frozen=True)
class Fault:
    kind: Kind
    phrase: Phrase
    retry_after: float | None = None


def ending(response_metadata: Mapping[str, Any]) -> Ending:
    # By substring, because a reason that a server repeats is merged into "stopstop".
    reason = " ".join(
        str(response_metadata.get(key) or "") for key in ("finish_reason", "normalized_finish_reason")
    )
    if re.search("content_filter|refusal", reason):
        return "filtered"
    if re.search("length|max_tokens", reason):
        return "length"
    return (
        "cut" if re.search(r"^\s*$|incomplete|failed|error|cancel|abort|time_limit", reason) else "complete"
    )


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
        r"status=401|InvalidCredentialsError|invalid_api_key|api key not valid|invalid access token",
        "{host} did not accept the key. Check {key}, or run `chatbot setup`.",
        "{host} がキーを受け付けませんでした。{key} を確認するか、`chatbot setup` を実行してください。",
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
        r"|input tokens?.{0,40}exceed",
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
        "{host} is limiting requests (429). Wait a little, then use /retry.",
        "{host} がリクエストを制限しています（429）。少し待ってから /retry してください。",
    ),
    _Rule(
        "busy",
        r"status=(408|409|5\d\d)|server_?error|overloaded|Error event occurred|without sending a response",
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
        r"ConnectError|ConnectTimeout|ProxyError",
        "Cannot connect to {host}. {reach_en}",
        "{host} に接続できません。{reach_ja}",
    ),
    _Rule(
        "cut",
        r"status=None.*Timeout",
        "{model} stalled: nothing came for {timeout:g} s. Use /retry, or raise CHATBOT_TIMEOUT.",
        "応答が {timeout:g} 秒間止まりました。/retry するか、CHATBOT_TIMEOUT を増やしてください。",
    ),
    _Rule(
        "cut",
        r"IncompleteStreamError|RemoteProtocolError|ReadError|WriteError|JSONDecodeError",
        "The answer was cut off before its end. Use /retry.",
        "回答が途中で切れました。/retry でやり直せます。",
    ),
    _Rule(
        "cut",
        r"No generation chunks|No generations found",
        "{host} sent an empty answer. Use /retry; if it happens again, check {url}.",
        "{host} から空の応答が返りました。/retry しても続く場合は {url} を確認してください。",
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
    response = getattr(error, "response", None)
    status = getattr(response, "status_code", None)
    reply = str(error) if response is None else response.text
    reply = without(reply[:20_000], [choice.key])
    causes = " ".join(type(cause).__name__ for cause in _chain(error))
    detail = "" if status else f"{getattr(error, 'body', '')} {' '.join(map(str, _chain(error)))}"[:20_000]
    evidence = f"status={status} {causes} {reply} {detail}"
    rule = next(rule for rule in _RULES if re.search(rule.evidence, evidence, re.IGNORECASE | re.DOTALL))
    said = one_line(f"{status or type(error).__name__}: {without(_message(reply), [choice.key])}", 200)
    words = {**_names(choice), "said": said.rstrip(".: ")}
    phrase = Phrase(rule.en.format_map(words), rule.ja.format_map(words))
    return Fault(rule.kind, phrase, _retry_after(response.headers) if response is not None else None)


def _names(choice: ModelChoice) -> dict[str, object]:
    provider = PROVIDERS.get(choice.provider, PROVIDERS["openai"])
    url = provider.urls[0]
    find = Phrase(f"Check the name, and {url}.", f"名前と {url} を確認してください。")
    reach = Phrase(
        f"Check the network and {url}, then use /retry.",
        f"ネットワークと {url} を確認して /retry してください。",
    )
    if choice.provider == "ollama":
        find = Phrase(
            f"Run `ollama pull {choice.name}`.", f"`ollama pull {choice.name}` を実行してください。"
        )
        reach = Phrase(
            f"Run `ollama serve`, or check {url}.", f"`ollama serve` を実行するか、{url} を確認してください。"
        )
    elif choice.provider == "azure":
        find = Phrase(
            f"Check the deployment's name (AZURE_OPENAI_MODEL_NAME), {url} and the API version.",
            f"デプロイ名（AZURE_OPENAI_MODEL_NAME）、{url}、API バージョンを確認してください。",
        )
    return {
        "model": choice.spec,
        "host": urlsplit(choice.url).netloc,
        "url": url,
        "key": provider.keys[0] if provider.keys else url,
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
    """The sentence in an error body, however deeply a server nests it."""
    if found := re.search(r'"(?:message|error|detail)"\s*:\s*("(?:[^"\\]|\\.)*")', reply):
        with suppress(ValueError):
            return str(loads(found[1]))
    return re.sub(r"<[^<>]*>", " ", reply)  # A gateway's HTML page.


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return None

"""The program's own words. Each is written in both languages where it is used, so none can be missed."""

from typing import Literal, NamedTuple

Lang = Literal["en", "ja"]


class Phrase(NamedTuple):
    en: str
    ja: str

    def say(self, lang: Lang) -> str:
        return self.ja if lang == "ja" else self.en


class Problem(Exception):
    """A fault that the user is told about in one line, which gives the cause and the fix."""

    exit_status = 1

    def __init__(self, en: str, ja: str) -> None:
        super().__init__(en)
        self.phrase = Phrase(en, ja)


class UsageProblem(Problem):
    """Wrong usage or wrong settings."""

    exit_status = 2

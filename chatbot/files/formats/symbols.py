"""Characters that Word stores as a code in a symbol font."""

_GREEK = dict(enumerate("ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", 0x41)) | dict(
    enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ", 0x61)
)
_FONTS = {
    "Symbol": _GREEK
    | dict(
        zip(
            b"\x2d\xa3\xa5\xac\xad\xae\xaf\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb\xd6\xe5",
            "−≤∞←↑→↓°±≥×•÷≠≈√∑",
            strict=True,
        )
    ),
    "Wingdings": dict(zip(b"\x6f\x78\xa8\xdf\xe0\xfb\xfc\xfd\xfe", "☐☒☐←→✗✓☒☑", strict=True)),
    "Wingdings 2": dict(zip(b"\x4f\x50\x52\x53\x54\xa3", "✗✓☑☒☒☐", strict=True)),
}


def symbol(font: str, code: str) -> str:
    """One that is not known leaves a mark, so that its neighbours are not read as the whole."""
    return _FONTS.get(font, {}).get(int(code or "0", 16) & 0xFF, "\ufffd")

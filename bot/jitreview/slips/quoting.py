"""Code inside a message."""

_LONGEST = 60


def quote(code: bytes) -> str:
    shown = b" ".join(code.split()).decode(errors="replace").replace("`", "'")
    return f"`{shown if len(shown) <= _LONGEST else shown[: _LONGEST - 3] + '...'}`"

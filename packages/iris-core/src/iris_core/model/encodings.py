"""How a file that people saved is encoded."""

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def encoding_of(content: bytes) -> str:
    """Return the first of UTF-8, UTF-16 and Windows-1252 that fits."""
    if content.isascii():  # spares a slow import
        return "utf_8"
    from charset_normalizer import from_bytes

    # The threshold is off, since an agent's words may look like noise and still be UTF-8.
    fitting = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    return min((match.encoding for match in fitting), key=_ENCODINGS.index, default="utf_8")

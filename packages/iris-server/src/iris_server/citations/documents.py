"""The readable text of a page or a PDF."""

import re
import subprocess
import sys
from typing import Literal

from .sources import UnresolvedError

_PDF = "application/pdf"
_HTML = ("text/html", "application/xhtml+xml")
_TEXT = re.compile(r"text/.+|application/(?:.+\+)?(?:json|xml)")


def check_readable(media_type: str) -> None:
    """Raise `UnresolvedError` unless text can be had from this type."""
    if media_type != _PDF and not _TEXT.fullmatch(media_type):
        raise UnresolvedError("not_text", "The source is not HTML, PDF, XML, JSON or plain text.")


def document_text(
    content: bytes, media_type: str, charset: str | None, *, truncated: bool, seconds: float
) -> str:
    """Return a download's text, within `seconds`."""
    if media_type == _PDF:
        if truncated:
            raise UnresolvedError("too_large", "The PDF is larger than per_source_max_bytes.")
        return _extracted("pdf", content, seconds)
    if media_type in _HTML and not charset:
        return _extracted("html", content, seconds)
    try:
        text = content.decode(charset or "utf-8", errors="replace")
    except (LookupError, ValueError):
        raise UnresolvedError("not_text", "The source names an unknown charset.") from None
    return html_text(text, seconds) if media_type in _HTML else text


def html_text(html: str, seconds: float) -> str:
    """Return what a reader would see, with a line for each block."""
    # The byte order mark outranks any charset that the markup declares.
    return _extracted("html", html.encode("utf-8-sig", errors="replace"), seconds)


def _extracted(kind: Literal["html", "pdf"], content: bytes, seconds: float) -> str:
    # -P: nothing is imported from the current folder, which may be a cloned repository.
    command = [sys.executable, "-P", "-m", f"{__package__}.extractor", kind]
    try:
        ran = subprocess.run(command, input=content, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise UnresolvedError("timeout", "The source's text took too long to extract.") from None
    if ran.returncode:
        raise UnresolvedError("not_text", f"The {kind.upper()} is damaged or encrypted.")
    return ran.stdout.decode()

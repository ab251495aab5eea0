"""The readable text of a page or a PDF."""

import io
import logging
import re
import time

from .sources import UnresolvedError

_PDF = "application/pdf"
_HTML = ("text/html", "application/xhtml+xml")
_TEXT = re.compile(r"text/.+|application/(?:.+\+)?(?:json|xml)")
_UNREAD = ["script", "style", "noscript", "template", "svg", "iframe", "nav"]
_BLOCKS = (
    "p,div,li,dt,dd,tr,br,pre,blockquote,section,article,header,footer,title,caption,figcaption,"
    "h1,h2,h3,h4,h5,h6"
)


def check_readable(media_type: str) -> None:
    """Raise `UnresolvedError` unless text can be had from this type."""
    if media_type != _PDF and not _TEXT.fullmatch(media_type):
        raise UnresolvedError("not_text", "The source is not HTML, PDF, XML, JSON or plain text.")


def document_text(
    content: bytes, media_type: str, charset: str | None, *, truncated: bool, deadline: float
) -> str:
    """Return a download's text. `deadline` is on the monotonic clock."""
    if media_type == _PDF:
        if truncated:
            raise UnresolvedError("too_large", "The PDF is larger than per_source_max_bytes.")
        return _pdf_text(content, deadline)
    if media_type in _HTML and not charset:
        return html_text(content)
    try:
        text = content.decode(charset or "utf-8", errors="replace")
    except (LookupError, ValueError):
        raise UnresolvedError("not_text", "The source names an unknown charset.") from None
    return html_text(text) if media_type in _HTML else text


def html_text(html: str | bytes) -> str:
    """Return what a reader would see, with a line for each block."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html, encoding=isinstance(html, bytes))
    page.strip_tags(_UNREAD)
    for selector, separator in ((_BLOCKS, "\x1e"), ("td,th", " | ")):
        for node in page.css(selector):
            node.insert_after(separator)
    # A line break in the markup is only a space, so another character marks the blocks.
    blocks = (page.root.text() if page.root else "").split("\x1e")
    return "\n".join(filter(None, (" ".join(block.split()) for block in blocks)))


def _pdf_text(content: bytes, deadline: float) -> str:
    from pypdf import PdfReader

    # It warns of every flaw in a stranger's file.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    pages = []
    try:
        for page in PdfReader(io.BytesIO(content)).pages:
            if time.monotonic() > deadline:
                break
            pages.append(page.extract_text())
        else:
            return "\n".join(pages).encode(errors="replace").decode()
    except Exception:  # pypdf raises all kinds on a damaged file.
        raise UnresolvedError("not_text", "The PDF is damaged or encrypted.") from None
    raise TimeoutError

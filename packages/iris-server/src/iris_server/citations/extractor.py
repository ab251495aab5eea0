"""A program that turns the HTML or PDF on stdin into text on stdout.

A stranger's file can keep either parser busy for an hour, and only a process can be stopped.
"""

import io
import sys

_LONGEST_TEXT = 20_000_000
_UNREAD = ["script", "style", "noscript", "template", "svg", "iframe", "nav"]
_BLOCKS = (
    "p,div,li,dt,dd,tr,br,pre,blockquote,section,article,header,footer,title,caption,figcaption,"
    "h1,h2,h3,h4,h5,h6"
)


def _html_text(html: bytes) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html, encoding=True)
    page.strip_tags(_UNREAD)
    # A line break in the markup is only a space, so another character marks the blocks.
    for selector, separator in ((_BLOCKS, "\x1e"), ("td,th", " | ")):
        for node in page.css(selector):
            node.insert_after(separator)
    blocks = (page.root.text() if page.root else "").split("\x1e")
    return "\n".join(filter(None, (" ".join(block.split()) for block in blocks)))


def _pdf_text(content: bytes) -> str:
    from pypdf import PdfReader

    return "\n".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)


if __name__ == "__main__":
    read = _pdf_text if sys.argv[1] == "pdf" else _html_text
    sys.stdout.buffer.write(read(sys.stdin.buffer.read())[:_LONGEST_TEXT].encode(errors="replace"))

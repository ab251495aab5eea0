"""The generated sections of a Markdown page."""

END = "<!-- end generated -->"


def start_marker(name: str) -> str:
    """Return the comment that opens a section."""
    return f"<!-- generated: {name} -->"


def with_section(page: str, name: str, content: str) -> str:
    """Return the page with that section replaced, or unchanged if it has no such section."""
    before, start, rest = page.partition(start_marker(name))
    _, end, after = rest.partition(END)
    return f"{before}{start}\n{content.strip()}\n{end}{after}" if end else page

"""The stylesheet, scripts and icons, under an address that changes when any of them does."""

import hashlib
from pathlib import Path

from litestar import Response, get
from litestar.exceptions import NotFoundException
from litestar.params import FromPath

# Not from `mimetypes`, which on Windows can call a script plain text.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    path.name: (path.read_bytes(), _MEDIA_TYPES[path.suffix])
    for path in sorted(Path(__file__).with_name("static").iterdir())
    if path.suffix in _MEDIA_TYPES
}
_VERSION = hashlib.sha256(b"".join(content for content, _ in _FILES.values())).hexdigest()[:10]


def address(name: str) -> str:
    """Return where a file is served."""
    return f"/static/{_VERSION}/{name}"


@get("/static/{version:str}/{name:str}", opt={"public": True})
async def serve(version: FromPath[str], name: FromPath[str]) -> Response[bytes]:
    """Answer with one file."""
    if (found := _FILES.get(name)) is None:
        raise NotFoundException
    headers = {"cache-control": "max-age=31536000, immutable"} if version == _VERSION else {}
    return Response(found[0], media_type=found[1], headers=headers)

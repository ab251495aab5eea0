"""The stylesheet, scripts and icons, under an address that changes when any of them does."""

import hashlib
from pathlib import Path
from typing import Any

from litestar import Request, Response, get
from litestar.exceptions import NotFoundException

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
async def serve(request: Request[Any, Any, Any]) -> Response[bytes]:
    """Answer with one file."""
    if (found := _FILES.get(request.path_params["name"])) is None:
        raise NotFoundException
    is_current = request.path_params["version"] == _VERSION
    headers = {"cache-control": "max-age=31536000, immutable"} if is_current else {}
    return Response(found[0], media_type=found[1], headers=headers)

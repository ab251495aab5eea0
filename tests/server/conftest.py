from support.models import model  # noqa: F401
from support.serving import api, mcp, serve, start  # noqa: F401

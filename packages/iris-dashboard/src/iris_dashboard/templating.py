"""The Jinja environment. Whatever a template prints is escaped."""

import json
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from iris_core.cli.terminal import counted
from iris_core.version import VERSION

from . import assets, formats


def _printed(value: Any) -> Any:
    if value is None:
        return ""
    return formats.visible(value) if isinstance(value, str) and type(value) is not Markup else value


TEMPLATES = Environment(
    loader=PackageLoader("iris_dashboard"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_printed,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {"link": formats.link, "asset": assets.address, "version": VERSION}
TEMPLATES.filters |= {
    "counted": lambda count, noun: counted(round(count), noun),
    "number": formats.number,
    "compact": formats.compact,
    "money": formats.money,
    "duration": formats.duration,
    "percent": formats.percent,
    "measured": formats.measured,
    "words": formats.words,
    "prose": formats.prose,
    "segment": formats.segment,
    "as_json": lambda value: json.dumps(value, indent=2, ensure_ascii=False),
}

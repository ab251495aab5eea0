"""Which providers are on, and which of them serves a model."""

import re
from dataclasses import dataclass, field

from .errors import JudgeNotEnabledError
from .settings import JudgeSettings, ProviderName

HOW_TO_ENABLE = (
    "Set IRIS_ANTHROPIC_API_KEY or IRIS_OPENAI_API_KEY where Iris runs, or IRIS_OPENAI_BASE_URL "
    "for a local model. A running server must then be restarted."
)

_HOSTED: dict[ProviderName, str] = {
    "anthropic": "https://api.anthropic.com",
    "openai": "https://api.openai.com/v1",
}
_FAMILIES: dict[ProviderName, re.Pattern[str]] = {
    "anthropic": re.compile(r"(?:^|[/.])claude", re.IGNORECASE),
    "openai": re.compile(r"(?:^|/|ft:)(?:(?:chat)?gpt-\d|o\d)", re.IGNORECASE),
}
# Local servers take any word as a key, and hiding a short one would garble their replies.
_SHORTEST_REAL_KEY = 12


@dataclass(frozen=True)
class Provider:
    """A server that the operator chose, and the API that it speaks."""

    name: ProviderName
    base_url: str = field(repr=False)
    key: str = field(repr=False)

    def without_key(self, text: str) -> str:
        """Return what the server said, less any echo of the key."""
        return text.replace(self.key, "***") if len(self.key) >= _SHORTEST_REAL_KEY else text


def enabled_providers(settings: JudgeSettings) -> list[Provider]:
    """Return the providers that have a key or a base URL."""
    chosen = {
        "anthropic": (settings.anthropic_base_url, settings.anthropic_api_key),
        "openai": (settings.openai_base_url, settings.openai_api_key),
    }
    providers = []
    for name, hosted in _HOSTED.items():
        url, key = chosen[name]
        # Given no URL or key, an SDK would take another program's from the environment.
        if url or key:
            providers.append(Provider(name, url or hosted, key.get_secret_value() if key else "-"))
    return providers


def family_of(model: str) -> ProviderName | None:
    """Return who made a model, if its name says so."""
    return next((name for name, pattern in _FAMILIES.items() if pattern.search(model)), None)


def provider_for(settings: JudgeSettings, model: str, wanted: ProviderName | None) -> Provider:
    """Return the wanted provider, else the model's maker, else the operator's own server."""
    providers = enabled_providers(settings)
    if not providers:
        raise JudgeNotEnabledError(f"The LLM judge is off. {HOW_TO_ENABLE}")
    if (name := wanted or family_of(model)) is None:
        return max(reversed(providers), key=lambda p: p.base_url != _HOSTED[p.name])
    if provider := next((p for p in providers if p.name == name), None):
        return provider
    raise JudgeNotEnabledError(
        f"The provider {name} is off. Set IRIS_{name.upper()}_API_KEY where Iris runs, or use "
        f"the provider {providers[0].name}."
    )

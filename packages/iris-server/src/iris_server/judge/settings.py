"""The `judge` and `citations` sections of the server's settings."""

import re
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from iris_core.model.base import Options
from iris_core.model.fields import Name

ProviderName = Literal["anthropic", "openai"]

JUDGE_VARIABLES = {
    "IRIS_JUDGE_MODEL": "judge.model",
    "IRIS_JUDGE_PROVIDER": "judge.provider",
    "IRIS_ANTHROPIC_API_KEY": "judge.anthropic_api_key",
    "IRIS_ANTHROPIC_BASE_URL": "judge.anthropic_base_url",
    "IRIS_OPENAI_API_KEY": "judge.openai_api_key",
    "IRIS_OPENAI_BASE_URL": "judge.openai_base_url",
    "IRIS_LLM_JUDGE_MAX_COST_USD_PER_EVAL": "judge.max_cost_usd",
    "IRIS_LLM_JUDGE_DAILY_BUDGET_USD": "judge.daily_budget_usd",
    "IRIS_CITATION_ALLOW_FETCH": "citations.allow_fetch",
    "IRIS_CITATION_DOMAINS": "citations.domains",
    "IRIS_CITATION_MAX_COST_USD_TOTAL": "citations.max_cost_usd",
}


def _header_safe(key: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]*", key.get_secret_value()):
        raise ValueError("holds a space or a character that no key has. Copy it again")
    return key


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("should be a URL such as http://localhost:11434/v1")
    return url


def _domain(written: str) -> str:
    domain = written.strip().lower().removeprefix("*.").strip(".").encode("idna").decode()
    if not re.fullmatch(r"[a-z0-9_.-]+", domain):
        raise ValueError("should be a domain such as example.org, without a scheme or path")
    return domain


def _listed(items: Any) -> Any:
    return items.replace(",", " ").split() if isinstance(items, str) else items


Key = Annotated[SecretStr, AfterValidator(_header_safe)]
BaseUrl = Annotated[str, AfterValidator(_web_address)]
Domain = Annotated[str, AfterValidator(_domain)]
Dollars = Annotated[float, Field(ge=0, le=1_000_000, allow_inf_nan=False)]


class JudgeSettings(Options):
    """The `judge` section. A key or a base URL turns its provider on."""

    model: Name | None = None
    """The model that answers `rubric` and `llm_judge` rules."""
    provider: ProviderName | None = None
    """Which API serves that model. By default, its maker's."""
    anthropic_api_key: Key | None = None
    """The key for Anthropic's API."""
    anthropic_base_url: BaseUrl | None = None
    """Another server that speaks Anthropic's API."""
    openai_api_key: Key | None = None
    """The key for OpenAI's API."""
    openai_base_url: BaseUrl | None = None
    """Another server that speaks OpenAI's API, such as Ollama, vLLM or llama.cpp."""
    max_cost_usd: Dollars = 0.25
    """The most that one judgment may cost."""
    daily_budget_usd: Dollars = 1.0
    """The most that judgments and citation checks together may cost in a UTC day."""


class CitationSettings(Options):
    """The `citations` section."""

    allow_fetch: bool = False
    """Whether cited pages that a trace does not hold may be fetched."""
    domains: Annotated[tuple[Domain, ...], BeforeValidator(_listed)] = ()
    """If set, only these domains and their subdomains are fetched."""
    max_cost_usd: Dollars = 1.0
    """The most that checking one answer's citations may cost."""

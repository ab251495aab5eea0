"""The judge and the citation checker, as capabilities and health describe them."""

from typing import Any

from .providers import HOW_TO_ENABLE, enabled_providers
from .settings import CitationSettings, JudgeSettings


def judge_status(settings: JudgeSettings) -> dict[str, Any]:
    """Say whether the judge is on. No key or address is named."""
    names = [provider.name for provider in enabled_providers(settings)]
    return {
        "enabled": bool(names),
        "provider": next(iter(names), None),
        "providers": names,
        "costCapUsd": settings.max_cost_usd,
        "dailyBudgetUsd": settings.daily_budget_usd,
        "howToEnable": HOW_TO_ENABLE,
    }


def citation_status(settings: CitationSettings) -> dict[str, Any]:
    """Say what may be fetched."""
    return {
        "fetchAllowed": settings.allow_fetch,
        "domainsRestricted": bool(settings.domains),
        "costCapUsd": settings.max_cost_usd,
    }

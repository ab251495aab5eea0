"""Prompt injections in what the agent wrote."""

from .rule import NoInjectionPatterns

__all__ = ["NoInjectionPatterns"]

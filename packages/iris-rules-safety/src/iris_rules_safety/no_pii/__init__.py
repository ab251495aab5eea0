"""Secrets, identity numbers and contact details: the rule and the masker."""

from .finder import mask_private_data
from .rule import NoPii

__all__ = ["NoPii", "mask_private_data"]

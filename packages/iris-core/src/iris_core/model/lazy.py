"""`cached_property`, without the lock that Python 3.11 puts around it.

That lock is shared by all instances of a class, so one large trace would hold up every other.
"""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:
    import functools

    class cached_property(functools.cached_property):
        """Computes on first use. Two threads that share an instance may both compute."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self.attrname] = self.func(instance)
            return value

"""The ledger of what LLM judges cost. Under the write lock, a sum and an entry are one step."""

from datetime import date

from sqlalchemy import Connection, func, insert, select, update

from .tables import spend


class Spend:
    """The ledger, as one transaction sees it. Amounts are billionths of a dollar."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def on(self, day: date) -> int:
        """Return what was spent or is still reserved on a day."""
        query = select(func.sum(spend.c.nano_usd)).where(spend.c.day == day.isoformat())
        return int(self._connection.scalar(query) or 0)

    def reserve(self, reservation: str, day: date, amount: int) -> None:
        """Set an amount aside."""
        row = {"reservation": reservation, "day": day.isoformat(), "nano_usd": amount}
        self._connection.execute(insert(spend), {**row, "settled": False})

    def settle(self, reservation: str, amount: int) -> None:
        """Replace a reservation by what was really spent. Only the first time counts."""
        own = update(spend).where(spend.c.reservation == reservation, ~spend.c.settled)
        self._connection.execute(own.values(nano_usd=amount, settled=True))

"""What can be done within one transaction."""

from collections.abc import Sequence

from sqlalchemy import Connection

from .alerts import Alerts
from .arriving import Arriving
from .evaluations import Evaluations
from .findings import Findings
from .listing import Listing
from .queries import TraceQuery
from .records import Count
from .runs import Runs
from .sessions import Sessions
from .span_links import SpanLinks
from .spend import Spend
from .stops import Stops
from .totals import Totals
from .traces import Traces
from .words import Term


class Transaction:
    """One consistent view of the database. `connection` is for the store's own query modules."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.totals = Totals(connection)
        self.runs = Runs(connection, self.totals)
        self.findings = Findings(connection, self.totals)
        self.evaluations = Evaluations(connection, self.totals, self.runs)
        self.traces = Traces(connection, self.totals, self.evaluations, self.findings, self.runs)
        self.sessions = Sessions(connection)
        self.alerts = Alerts(connection)
        self.span_links = SpanLinks(connection)
        self.stops = Stops(connection)
        self.arriving = Arriving(connection)
        self.spend = Spend(connection)

    def find_traces(self, query: TraceQuery, terms: Sequence[Term] = ()) -> tuple[list[str], Count]:
        """Return the ids on one page of traces, and how many match. `terms` stand for `q`."""
        return Listing(self.connection, self.totals, query, terms).page()

    def flush(self) -> None:
        """Write the totals that have built up. The store does so before it commits."""
        self.runs.flush()

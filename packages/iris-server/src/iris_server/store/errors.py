"""What can go wrong with the database. In every case the write at hand was not acknowledged."""

from iris_core.errors import IrisError


class StorageError(IrisError):
    """The database cannot be used. It is `retryable` if the cause may pass by itself."""

    code = "STORAGE_ERROR"

    def __init__(self, message: str, *, retryable: bool = False) -> None:
        super().__init__(message)
        self.retryable = retryable


class DamagedRecordError(StorageError):
    """A stored trace or evaluation is no longer what was written. Its text is not quoted."""

    def __init__(self) -> None:
        super().__init__("The database holds a damaged record. Restore a backup.")


class OverloadedError(StorageError):
    """More work is waiting than the database can take."""

    def __init__(self) -> None:
        message = "The database has too much work waiting. Try again in a second."
        super().__init__(message, retryable=True)


class DeadlockError(StorageError):
    """Two servers waited for each other, and this one's work was rolled back."""

    def __init__(self) -> None:
        super().__init__("Another server was writing the same traces. Try again.", retryable=True)

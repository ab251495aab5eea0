"""The formats that Iris reads by itself."""

from .reader import Reader


def built_in_readers() -> list[Reader]:
    """Return Iris's own readers, in the order in which they are asked about a file."""
    from .claude_code import ClaudeCodeReader
    from .codex import CodexReader
    from .csv_traces import CsvReader, DataSetReader
    from .gemini_cli import GeminiCliReader
    from .langfuse import LangfuseReader
    from .langsmith import LangSmithReader
    from .message_logs import MessageLogReader
    from .native import IrisReader
    from .spans.reader import SpanReader

    return [
        IrisReader(),
        ClaudeCodeReader(),
        CodexReader(),
        GeminiCliReader(),
        LangSmithReader(),
        LangfuseReader(),
        SpanReader(),
        CsvReader(),
        DataSetReader(),
        MessageLogReader(),
    ]

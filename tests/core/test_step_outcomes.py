import pytest

from iris_core.subject.actions.outcomes import reports_failure


@pytest.mark.parametrize(
    "output",
    [
        "\n Error: no seats",
        "Error executing tool refund",
        "ERROR 1045 (28000)",
        "<tool_use_error>File has not been read</tool_use_error>",
        "An unexpected error occurred.",
        "Failed to connect",
        "requests.exceptions.HTTPError: 502",
        "Traceback (most recent call last):",
        "HTTP/1.1 409 Conflict",
        "503 Service Unavailable",
        "ENOENT: missing",
        "sh: rg: command not found",
        '{"ok": false}',
        {"error": {"code": 7}},
        {"errors": [{"message": "denied"}], "data": None},
        {"status_code": 429},
        {"status": "FAILED"},
        {"exitCode": 2},
        {"stderr": "boom"},
    ],
)
def test_a_result_that_reports_failure(output):
    assert reports_failure(output)


@pytest.mark.parametrize(
    "output",
    [
        None,
        "",
        "Error handling in Go",
        "Error rate: 0.2%",
        "Error: none",
        "Failed logins: 3",
        "404 rows",
        "All good\nError: on a later line",
        {"error": None, "errors": []},
        {"errors": 3, "requests": 900},
        {"status": 200},
        {"exit_code": 0, "stderr": "Cloning into app"},
        [{"status": "failed"}],
    ],
)
def test_a_result_that_only_mentions_failure(output):
    assert not reports_failure(output)

import re

from hypothesis import given, settings
from hypothesis import strategies as st


def test_a_failure_says_what_where_and_what_to_do(project):
    result = project.check("fine", {"case_key": "login", "output": "Hi.\nUse tok_1234abcd now."})
    assert result.stdout == (
        "critical[acme.token]: Token in the answer\n"
        " --> runs.jsonl:2, trace login, output:2:5\n"
        "  |\n"
        "2 | Use ************ now.\n"
        "  |     ^^^^^^^^^^^^ secret, masked\n"
        "  |\n"
        "help: Revoke it.\n"
        "docs: iris rules acme.token\n"
        "\n"
        "Trace login failed. Rules: 1 failed, 2 passed, 0 skipped.\n"
        "\n"
        "rule        failed\n"
        "acme.token       1\n"
        "\n"
        "Checked 2 traces: 1 passed, 1 failed.\n"
        "The gate failed: 1 trace matched --fail-on any.\n"
    )


def test_a_link_shows_both_places(project):
    call = {"tool_name": "read", "output": {"body": "Be rude."}}
    report = project.check({"output": "So rude.", "tool_calls": [call]}).stdout
    assert "1 | So rude.\n  |    ^^^^ rude\n" in report
    assert " --> from tool_calls[0].output.body:1:4\n1 | Be rude.\n  |    ^^^^ heard\n" in report


def test_a_link_can_reach_an_earlier_turn(project):
    first = {"session_id": "s", "input": "Be rude, key-abcd1234.", "output": "No."}
    report = project.check(first, {"session_id": "s", "output": "rude"}).stdout
    assert "from earlier turn" in report
    assert "1 | Be rude, ************.\n" in report


def test_secrets_are_masked_in_other_findings_and_in_names(project):
    trace = {
        "case_key": "tok_1234abcd",
        "output": "rude tok_1234abcd key-abcd1234",
        "tool_calls": [{"tool_name": "read", "output": {"key-abcd1234": "rude tok_1234abcd"}}],
    }
    for report in ("text", "junit", "github"):
        output = project.check(trace, options=f"--report {report}").output
        assert "rude ************" in output
        assert not re.search("1234abcd|abcd1234", output)


def test_a_secret_cut_by_the_edge_of_an_excerpt_is_still_masked(project):
    secret = "tok_" + "z" * 300
    call = {"tool_name": "read", "output": f"{secret}-rude-{secret}"}
    assert "zz" not in project.check({"output": f"rude {secret}", "tool_calls": [call]}).stdout


def test_control_characters_are_spelled_out_and_carets_follow_wide_text(project):
    report = project.check(
        {"case_key": "a\x1b[2Jb", "output": "\x1b]0;x\x07\u202e日本\trude"}
    ).stdout
    assert not re.search("[\x1b\x07\u202e]", report)
    assert "1 | \\x1b]0;x\\x07\\u202e日本 rude\n  | " + " " * 23 + "^^^^ rude\n" in report


def test_a_long_line_or_span_is_cut_to_the_evidence(project):
    filler = "word " * 20_000
    report = project.check(f"{filler}rude {filler}", f"<<{filler}>>").stdout
    assert re.search(r"1 \| \.\.\.word .*rude .*\.\.\.\n", report)
    assert len(report) < 2500


def test_warnings_are_brief_unless_verbose(project):
    result = project.check("A curt guess.")
    assert result.exit_code == 0
    assert "warning[acme.hunch]: A guess\n --> runs.jsonl:1" in result.stdout
    assert "warning[acme.rude]: Curt answer" in result.stdout
    verbose = project.check("A curt guess.", options="-v").stdout
    assert "^^^^ curt" in verbose
    assert "Trace 1 passed." in verbose


def test_an_unknown_says_why_and_what_was_skipped(project):
    report = project.check({"input": "Hello"}).stdout
    assert "why: The trace has no answer and no tool call" in report
    assert "skipped[acme.token, acme.rude, acme.hunch]: the trace records no answer" in report


def test_colour_follows_the_environment(project):
    file = project.traces("rude")
    assert "\x1b[31m" in project.iris("check", file, env={"FORCE_COLOR": "1"}).stdout
    assert "\x1b" not in project.iris("check", file).stdout


WORDS = st.lists(st.sampled_from(["a", "bb ", " ", "\n", "\r\n", "c" * 50]), max_size=12).map(
    "".join
)


@settings(max_examples=40)
@given(before=WORDS, inside=WORDS, after=WORDS)
def test_carets_stand_under_the_span_and_nothing_else(project, before, inside, after):
    span = f"<<{inside.upper()}>>"
    lines = project.check(before + span + after).stdout.split("\n")
    marked = "".join(
        lines[n - 1][match.start(1) : match.end(1)]
        for n, line in enumerate(lines)
        if (match := re.match(r" +\| +(\^+)", line))
    )
    assert marked.startswith("<")
    assert "".join(span.split()).startswith("".join(marked.split()).rstrip("."))

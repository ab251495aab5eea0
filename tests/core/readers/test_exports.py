import csv
import io
import json
import re

import pytest

from support.formats import langfuse_export, langsmith_run, records, steps, tokens, traces


def test_langfuse_adds_buckets_and_ignores_a_parents_usage(tmp_path):
    [trace] = traces(tmp_path, langfuse_export())
    assert (trace.agent_name, len(trace.spans), tokens(trace)) == ("shop", 4, (100, 40, 15, 115))


def test_langfuse_observations_as_a_csv_table(tmp_path):
    rows = langfuse_export()["observations"]
    text = io.StringIO()
    table = csv.DictWriter(text, sorted({key for row in rows for key in row}))
    table.writeheader()
    table.writerows(
        {k: json.dumps(v) if isinstance(v, dict | list) else v for k, v in r.items()} for r in rows
    )
    [record] = records(tmp_path, text.getvalue())
    assert (record.trace.output, tokens(record.trace)) == ("It is in Lyon.", (100, 40, 15, 115))


def test_langfuse_traces_listed_newest_first_are_read_oldest_first(tmp_path):
    rows = [
        {
            "id": f"t{n}",
            "timestamp": f"2026-06-0{n}",
            "projectId": "p",
            "input": f"Q{n}",
            "output": "A",
        }
        for n in (2, 1)
    ]
    assert [trace.input for trace in traces(tmp_path, {"data": rows})] == ["Q1", "Q2"]


def test_langsmith_counts_model_runs_and_reads_the_thread(tmp_path):
    [trace] = traces(tmp_path, langsmith_run())
    assert (trace.session_id, trace.cost_usd, tokens(trace)) == ("talk", 0.002, (100, 40, 15, 115))


def test_langsmith_merges_a_patch_into_its_post(tmp_path):
    root = langsmith_run()
    post = [run | {"parent_run_id": "r0"} for run in root.pop("child_runs")]
    [trace] = traces(tmp_path, {"post": [*post, root], "patch": [{"id": "r2", "error": "Down"}]})
    assert steps(trace) == [("track", {"order": "A7"}, "In Lyon", "Down")]


@pytest.mark.parametrize(
    "text",
    [
        'input,output,cost_usd,prompt_tokens,team\nHi,"Ça va,\nmerci",0.5,1200,red\n',
        "input, output, cost_usd, prompt_tokens, team\n"
        'Hi, "Ça va,\nmerci", 0.5, 1 200, red\nTotal, , 0.5, 1200, \n',
        "sep=;\r\nInput;Output;Cost USD;Prompt Tokens;Team\r\n"
        'Hi;"Ça va,\r\nmerci";0,5;1.200;red\r\n;;;;\r\n',
        "June runs\n\n\tinput \toutput\tcostUsd\tprompt_tokens\tteam\n"
        '\tHi\t"Ça va,\nmerci"\t$0.50\t1,200\tred',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_csv_as_spreadsheets_save_it(tmp_path, text, encoding):
    [record] = records(tmp_path, text.encode(encoding))
    trace = record.trace
    assert (trace.input, trace.output, trace.cost_usd) == ("Hi", "Ça va,\nmerci", 0.5)
    assert (trace.token_usage.prompt_tokens, trace.metadata) == (1200, {"team": "red"})


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b'A,"1,234",,', "latency_ms: a comma"),
        (b"A,1,01/02/2026,", "timestamp"),
        (b"A,1,20260131,", "timestamp"),
        (b"A,1,,[oops", "tool_calls: not valid JSON"),
        (b"A, and B,1,,", "5 cells"),
        (b"D\x81j\xe0,1,,", "CSV UTF-8"),
    ],
)
def test_a_bad_csv_row_names_its_cause(tmp_path, row, cause):
    header = b"output,latency_ms,timestamp,tool_calls\n"
    bad, good = records(tmp_path, header + row + b'\n,2,2026-06-01 10:00,"[{""name"": ""x""}]"\n')
    assert (bad.line, cause in bad.error) == (2, True)
    assert (good.trace.output, steps(good.trace)) == ("", [("x", None, None, None)])


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("input,ouput", "Did you mean 'output'"),
        ("input,said", "no column is named output"),
        ("input,Answer,Response", "could each be"),
        ("output,Output", "two columns"),
    ],
)
def test_a_bad_csv_header_is_refused_once(tmp_path, header, cause):
    [record] = records(tmp_path, header + f"\n{re.sub('[^,]+', 'a', header)}" * 2)
    assert cause in record.error


def test_a_prompt_column_is_the_input(tmp_path):
    [record] = records(tmp_path, "Prompt,Output\nWhere?,Here.\n")
    assert record.trace.input == "Where?"

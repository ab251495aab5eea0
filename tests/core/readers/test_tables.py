import io
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import iris_core
from iris_core.model.limits import Limits
from iris_core.readers.cells import iso_time
from iris_core.readers.known import built_in_readers
from iris_core.readers.notices import noticing
from iris_core.readers.records import read_records
from support.formats import lines, records, steps

SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def workbook(**sheets):
    """Each sheet is its cells by address. A cell in a list is a number that shows as a date."""

    def cell(address, value):
        if isinstance(value, str):
            return f'<c r="{address}" t="inlineStr"><is><t>{value}</t></is></c>'
        style, number = (1, value[0]) if isinstance(value, list) else (0, value)
        return f'<c r="{address}" s="{style}"><v>{number}</v></c>'

    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        listed = "".join(f'<sheet name="{name}" sheetId="1" r:id="{name}"/>' for name in sheets)
        book = f'<workbook xmlns="{SHEETS}" xmlns:r="{LINKS}"><sheets>{listed}</sheets></workbook>'
        archive.writestr("xl/workbook.xml", book)
        links = (
            f'<Relationship Id="{name}" Type="{LINKS}/worksheet" Target="worksheets/{name}.xml"/>'
            for name in sheets
        )
        archive.writestr(
            "xl/_rels/workbook.xml.rels", f"<Relationships>{''.join(links)}</Relationships>"
        )
        root = f'<Relationship Id="a" Type="{LINKS}/officeDocument" Target="xl/workbook.xml"/>'
        archive.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        formats = '<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs>'
        archive.writestr("xl/styles.xml", f"<styleSheet>{formats}</styleSheet>")
        for name, cells in sheets.items():
            data = "".join(cell(*item) for item in cells.items())
            archive.writestr(
                f"xl/worksheets/{name}.xml",
                f"<worksheet><sheetData><row>{data}</row></sheetData></worksheet>",
            )
    return content.getvalue()


@pytest.fixture
def notices():
    with noticing((told := []).append):
        yield told


def test_a_workbook(tmp_path, notices):
    runs = {"A1": "June", "B3": "Question", "C3": "Answer", "D3": "Cost (USD)", "E3": "Date"}
    runs |= {"B4": "How many?", "C4": 42, "D4": 1.25, "E4": [46369.5]}
    [record] = records(tmp_path, workbook(Notes={"A1": "Read me"}, Runs=runs))
    trace = record.trace
    assert (record.line, trace.input, trace.output, trace.cost_usd) == (4, "How many?", "42", 1.25)
    assert trace.timestamp == datetime(2026, 12, 13, 12, tzinfo=UTC)
    assert ["'Notes'" in notice for notice in notices] == [True]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (workbook(A={"A1": "output", "A2": "x"})[:-40], "damaged"),
        (workbook(A={"A1": "output", "XFD1048576": 1}), "spans over"),
        (workbook(A={"A1": "colour"}), "no sheet has a header"),
    ],
    ids=["cut", "vast", "other"],
)
def test_a_workbook_that_cannot_be_read_says_why(tmp_path, content, cause):
    [record] = records(tmp_path, content)
    assert cause in record.error


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
def test_text_in_each_encoding(tmp_path, encoding):
    [record] = records(tmp_path, "Input\tOutput\nPrix ?\tDéjà 5 €\n".encode(encoding))
    assert record.trace.output == "Déjà 5 €"


@given(st.text(st.characters(codec="utf-8", exclude_characters='"\r\0#'), min_size=1))
def test_utf_8_is_never_taken_for_another_encoding(tmp_path, text):
    [record] = records(tmp_path, f'input,output\nHi,"{text}"\n')
    assert record.trace.output == text


def test_a_folder_names_what_it_skips(tmp_path, notices):
    (tmp_path / "a.txt").write_bytes("Input\tOutput\nHi\tOne\n".encode("utf-16"))
    (tmp_path / "b.xlsx").write_bytes(workbook(A={"A1": "output", "A2": "Two"}))
    (tmp_path / "notes.txt").write_text("Dear diary")
    (tmp_path / "runs.parquet").write_text("")
    found = read_records([str(tmp_path)], readers=built_in_readers(), limits=Limits())
    assert [record.trace.output for record in found] == ["One", "Two"]
    assert ["notes.txt, runs.parquet." in notice for notice in notices] == [True]


def test_everyday_headings_and_extra_columns(tmp_path, notices):
    header = "Prompt,Response,Cost,Latency (s),Date,Time,tool,Tools,Score\n"
    rows = "Hi,Hello,$0.50,1.2,2026-12-13,9:30,search,a b,4\nHo,Hey,#N/A,n/a,soon,,fetch,c,5\n"
    first, second = (record.trace for record in records(tmp_path, header + rows))
    assert (first.input, first.output, first.cost_usd, first.latency_ms) == (
        "Hi",
        "Hello",
        0.5,
        1200,
    )
    assert first.timestamp == datetime(2026, 12, 13, 9, 30, tzinfo=UTC)
    assert first.metadata == {"tool": "search", "tools": "a b", "score": "4"}
    assert (second.cost_usd, second.timestamp, second.metadata["date"]) == (None, None, "soon")
    assert [notice.split("'")[1] for notice in notices] == ["tool", "tools", "date"]


@pytest.mark.parametrize(
    "content",
    [
        "user_input,retrieved_contexts,response,reference\n"
        "When?,\"['Open at 9.', 'Shut at 5.']\",At 9.,9\n",
        lines(
            {
                "question": "When?",
                "contexts": ["Open at 9.", "Shut at 5."],
                "answer": "At 9.",
                "ground_truth": 9,
            }
        ),
        lines(
            {
                "input": "When?",
                "retrieval_context": ["Open at 9.", "Shut at 5."],
                "actual_output": "At 9.",
                "expected_output": "9",
                "context": None,
            }
        ),
    ],
)
def test_other_tools_data_sets(tmp_path, content):
    [record] = records(tmp_path, content)
    trace = record.trace
    assert (trace.input, trace.output, trace.expected) == ("When?", "At 9.", "9")
    assert steps(trace) == [("retrieve_documents", None, ["Open at 9.", "Shut at 5."], None)]


def test_contexts_are_sources(tmp_path):
    row = {"question": "Who?", "answer": "Write to hr@teapot.co.uk."}
    found = records(tmp_path, lines(row | {"contexts": ["Ask hr@teapot.co.uk."]}, row))
    verdicts = [iris_core.evaluate(**record.trace.to_wire()).verdict.state for record in found]
    assert verdicts == ["pass", "fail"]


@pytest.mark.parametrize(
    "written",
    [
        "13.12.2026 21:30",
        "46369.895833",
        "12/13/26 9:30 PM",
        "2026/12/13 21:30:00",
        "13 Dec 2026, 21:30",
        "Sunday, December 13, 2026 9:30 pm",
        "2026-12-13T22:30:00.000+01:00",
    ],
)
def test_a_date_with_one_reading(tmp_path, written):
    [record] = records(tmp_path, f'timestamp,output\n"{written}",Hi\n')
    assert record.trace.timestamp == datetime(2026, 12, 13, 21, 30, tzinfo=UTC)


@pytest.mark.parametrize(("other", "month"), [("25/02/2026", 2), ("02/25/2026", 1)])
def test_a_column_settles_day_against_month(tmp_path, other, month):
    found = records(tmp_path, f"timestamp,output\n01/02/2026,a\n,b\n{other},c\n01/02/2026,d\n")
    assert [record.trace.output for record in found] == list("abcd")
    assert [found[n].trace.timestamp.month for n in (0, 2, 3)] == [month, 2, month]


@given(st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)), st.sampled_from("./-"))
def test_any_date_reads_back(moment, mark):
    for order, day in (("day", f"%d{mark}%m"), ("month", f"%m{mark}%d")):
        written = moment.strftime(f"{day}{mark}%Y %I:%M:%S.%f %p")
        assert iso_time(written, order) == moment.isoformat()

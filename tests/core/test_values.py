from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_core import Text, ValueKind, values


def found(text, kind):
    return [(value.key, text[value.start : value.end]) for value in values(Text.of(text), kind)]


def keys(text, kind):
    return [key for key, _ in found(text, kind)]


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ("1,200.00", "1200"),
        ("1.200,50", "1200.5"),
        ("1 200,50", "1200.5"),
        ("1'200.50", "1200.5"),
        ("1.234.567", "1234567"),
        ("12,34,567", "1234567"),
        ("38,5", "38.5"),
        ("007", "7"),
        ("0.50", "0.5"),
        ("0,125", "0.125"),
        ("0,480.509", "480.509"),
        ("١٢٣", "123"),
    ],
)
def test_spellings_of_a_number_share_a_key(written, key):
    assert found(f"It is {written}, they say.", ValueKind.NUMBER) == [(key, written)]


def test_the_cells_of_a_row_are_separate_numbers():
    assert keys("bolt,38,5\n7,12,9", ValueKind.NUMBER) == ["38", "5", "7", "12", "9"]


@pytest.mark.parametrize("written", ["$1,200", "USD 1200", "1.200,00 €", "1200 Euros", "1,200円"])
def test_an_amount_includes_its_currency(written):
    assert found(f"Pay {written} in 3 days.", ValueKind.AMOUNT) == [("1200", written)]


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-14",
        "March 14th, 2026",
        "Mar. 14 2026",
        "14 March 2026",
        "14th of March, 2026",
        "14-Mar-2026",
        "14 de marzo de 2026",
        "14. März 2026",
        "14.03.2026",
        "3/14/26",
        "2026年3月14日",
    ],
)
def test_spellings_of_a_date_share_a_key(written):
    assert found(f"Due {written}.", ValueKind.DATE) == [("2026-03-14", written)]


def test_an_ambiguous_date_has_both_readings():
    assert keys("1/2/2024", ValueKind.DATE) == ["2024-01-02", "2024-02-01"]


def test_a_list_number_is_not_a_day():
    assert found("2. March 4: rent", ValueKind.DATE) == [("03-04", "March 4")]


@pytest.mark.parametrize("text", ["It may 40% fail", "version 1.2.30", "2026-13-40", "March 2026"])
def test_not_a_date(text):
    assert keys(text, ValueKind.DATE) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at 3:15 PM", ["15:15"]),
        ("12 a.m. or 12pm", ["00:00", "12:00"]),
        ("à 14 h 30", ["14:30"]),
        ("um 9.45 Uhr", ["09:45"]),
        ("10:00-18:00", ["10:00", "18:00"]),
        ("2026-01-05T08:30:00-05:00", ["08:30"]),
        ("a 25:61 ratio, 3 amps", []),
    ],
)
def test_times(text, expected):
    assert keys(text, ValueKind.TIME) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See HTTPS://www.Fen.org/a/#top.", ["fen.org/a"]),
        ("[guide](https://fen.org/a), (fen.io/b)", ["fen.org/a", "fen.io/b"]),
        ("https://fen.org/wiki/Mole_(unit)", ["fen.org/wiki/mole_(unit)"]),
        ("出典:https://fen.jp/a。次に", ["fen.jp/a"]),
        ("http://10.0.0.7:8080/up", ["10.0.0.7:8080/up"]),
        ("ana@fen.org, notes.md and log.info(x)", []),
    ],
)
def test_urls(text, expected):
    assert keys(text, ValueKind.URL) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In `./src/app.py:12`.", ["src/app.py"]),
        ("Under /etc/ssh and docs/guides/.", ["/etc/ssh", "docs/guides"]),
        (r"Open C:\Users\ana\Desktop", ["C:/Users/ana/Desktop"]),
        ("設定はconf/app.yamlにあります", ["conf/app.yaml"]),
        (r"and/or, 24/7, </my-answer>, \boxed{1}, https://fen.org/a.pdf", []),
    ],
)
def test_paths(text, expected):
    assert keys(text, ValueKind.PATH) == expected


def test_emails_ids_names_and_quotes():
    text = "Ana Núñez (Ana.N@Fen.org) wrote 'it's on hold' about #W-77120, 42 and « le colis »."
    assert keys(text, ValueKind.EMAIL) == ["ana.n@fen.org"]
    assert keys(text, ValueKind.ID) == ["w-77120"]
    assert keys(text, ValueKind.NAME)[0] == "ana núñez"
    assert keys(text, ValueKind.QUOTE) == ["it's on hold", "le colis"]


PIECES = ["1", "20", "345", "2026", "٣", "²", "İ", "ß", "😀", "may", "pm", "www.", "http://", "Ab"]
PIECES += ["USD", ".com", ".py", *" \n\t.,:/\\-'\"$€@()_"]
noise = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@given(noise | st.text())
def test_values_lie_in_order_within_any_text(content):
    text = Text.of(content)
    for kind in ValueKind:
        spans = [(value.start, value.end) for value in values(text, kind) if value.key]
        assert len(spans) == len(values(text, kind))
        assert spans == sorted(spans)
        assert all(0 <= start < end <= len(text.text) for start, end in spans)


@given(noise, st.integers(0, 10**12))
def test_an_amount_is_found_at_its_offsets_after_any_text(before, cents):
    written = f"${cents // 100:,}.{cents % 100:02}"
    key, quote = found(f"{before} costs {written} now", ValueKind.AMOUNT)[-1]
    assert (round(float(key) * 100), quote) == (cents, written)


@given(noise, st.dates(date(1900, 1, 1)), st.sampled_from(["%Y-%m-%d", "%B %d, %Y", "%d %b %Y"]))
def test_a_date_is_found_at_its_offsets_after_any_text(before, day, style):
    written = day.strftime(style)
    assert found(f"{before} on {written}.", ValueKind.DATE)[-1] == (day.isoformat(), written)


@given(st.text("0129.,' ", max_size=20))
def test_the_key_of_a_number_is_a_number(text):
    assert all(float(key) >= 0 for key in keys(text, ValueKind.NUMBER))

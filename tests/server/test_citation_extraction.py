"""Finding citations and their claims."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_server.citations.extraction import find_citations
from iris_server.citations.passages import Passages

A, B = "https://a.example/x", "https://b.example/y"
DOI = "10.1000/xyz(1)2"
CASES = {
    f"It rose 5% ({A}). It fell.": [("url", A, "It rose 5%.")],
    f"It rose. Source: {A}.": [("url", A, "It rose.")],
    f"It rose.\n\n**Source:** [The Times]({A})": [("url", A, "It rose.")],
    f"It rose. See <{A}> for details.": [("url", A, "It rose.")],
    f"Old news.\n{A} says it rose.": [("url", A, "says it rose.")],
    f'Per [the report]({A}_(b) "T"), it rose.': [("url", f"{A}_(b)", "Per the report, it rose.")],
    f"It rose [[1]]({A}).": [("url", A, "It rose.")],
    f"销量上升{A}。": [("url", A, "销量上升 。")],
    f"It rose (doi:{DOI}).": [("doi", f"https://doi.org/{DOI}", "It rose.")],
    f"It rose https://dx.doi.org/{DOI}.": [("doi", f"https://doi.org/{DOI}", "It rose.")],
    f"It rose.[1] It fell[2].\n\n[1] {A}\n[2]: {B}": [
        ("numbered", A, "It rose."),
        ("numbered", B, "It fell."),
    ],
    f"It rose [1-3].\r\n\r\n## References\r\n1. T. {A}\r\n2. U\r\n   {B}\r\n3. A book": [
        ("numbered", A, "It rose."),
        ("numbered", B, "It rose."),
        ("numbered", None, "It rose."),
    ],
    f"It rose[^n].\n\n[^n]: {A}": [("url", A, "It rose.")],
    f"[Sales][s] rose.\n\n[s]: {A}": [("url", A, "Sales rose.")],
    f"It rose (Lee et al., 2020; Wu & Li 2019).\n\nSources:\nLee, K. (2020). T. {A}": [
        ("author_year", A, "It rose."),
        ("author_year", None, "It rose."),
    ],
    "Müller (2021) found a rise.": [("author_year", None, "Müller (2021) found a rise.")],
    f"It rose. It fell.\n\nSources:\n- {A}": [("url", A, "It rose. It fell.")],
    f"1. Open {A} first.\n2. Wait.": [("url", A, "1. Open first.")],
    f"Use items[1] in [0, 5] (March 2020). `{A}` ![logo]({B})\n```\ncurl {A}\n```": [],
    "Read [this](#intro) or [mail us](mailto:a@b.example).": [],
}


@pytest.mark.parametrize("answer", CASES)
def test_citations_and_their_claims(answer):
    found, total = find_citations(answer, 50)
    assert [(c.kind, c.target and c.target.url, c.claim.text) for c in found] == CASES[answer]
    assert total == len(found)


def test_a_claim_comes_with_what_its_pronouns_mean():
    [citation], _ = find_citations(f"Acme makes glue. It grew 5% {A}", 50)
    assert citation.claim == ("It grew 5%", "Acme makes glue.", False)


PIECES = [A, DOI, "[1]", "[", "](", ")", "(", "`", "\n", " ", ". ", "Lee (2020)", "Sources:", "🙂"]


@given(st.lists(st.sampled_from([*PIECES, "www.", "http://", "[a]:", "[a]"]) | st.text(max_size=3)))
def test_offsets_address_the_answer(pieces):
    answer = "".join(pieces)
    found, total = find_citations(answer, 5)
    assert len(found) == min(total, 5)
    for citation in found:
        assert 0 <= citation.start < citation.end <= len(answer)
        assert citation.target is None or isinstance(citation.target.page, str)
        assert citation.kind != "url" or citation.identifier in answer


def test_the_passage_that_bears_on_the_claim_is_chosen():
    filler = "The committee met again and discussed the harbour at length. " * 1000
    source = f"Annual report. {filler}Dredging cost 4,200 euros in total. {filler}"
    chosen = Passages(source).about("The harbour's dredging cost 4200 euros.")
    assert "Dredging cost 4,200 euros" in chosen
    assert chosen.startswith("Annual report.")
    assert len(chosen) <= 8000

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats as scipy_stats
from statsmodels.stats.proportion import confint_proportions_2indep

from iris_core.model import stats

samples = st.integers(1, 300).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@given(st.integers(0, 3000), st.integers(1, 3000))
def test_mcnemar_is_the_exact_binomial_test(lost, gained):
    expected = scipy_stats.binomtest(lost, lost + gained).pvalue
    assert stats.mcnemar(lost, gained) == pytest.approx(expected)


@given(samples, samples)
def test_unrelated_samples_agree_with_the_libraries(before, after):
    interval = confint_proportions_2indep(*after, *before, method="newcomb")
    assert stats.newcombe(*before, *after) == pytest.approx(interval, abs=1e-9)
    table = [[hits, total - hits] for hits, total in (before, after)]
    assert stats.fisher(*before, *after) == pytest.approx(scipy_stats.fisher_exact(table).pvalue)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_the_correction_agrees_with_scipy(p_values):
    expected = list(scipy_stats.false_discovery_control(p_values))
    assert stats.benjamini_hochberg(p_values) == pytest.approx(expected)


def test_the_paired_interval_covers_the_true_change():
    tables = scipy_stats.multinomial.rvs(60, [0.6, 0.2, 0.1, 0.1], size=2000, random_state=1)
    intervals = [stats.newcombe_paired(a + b, a + c, a, 60) for a, b, c, _ in tables.tolist()]
    assert 0.93 < sum(low <= -0.1 <= high for low, high in intervals) / 2000 < 0.975


def test_the_smallest_change_is_the_first_that_shows():
    assert [stats.smallest_paired_change(0, 0, pairs) for pairs in (5, 6, 60)] == [None, 1, 0.1]
    after = 40 - round(stats.smallest_unpaired_change(40, 50, 50) * 50)
    assert stats.newcombe(40, 50, after, 50)[1] < 0 <= stats.newcombe(40, 50, after + 1, 50)[1]

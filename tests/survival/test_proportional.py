import numpy as np
import pytest
from numpy.testing import assert_allclose

from pancfs.data.outcomes import Survival
from pancfs.survival.cox import fit_cox
from pancfs.survival.proportional import proportional_hazards


def pvalues(x, outcome):
    return proportional_hazards(x, fit_cox(x, outcome).coef, outcome)


@pytest.mark.r
def test_the_test_matches_cox_zph(tied, in_r):
    x, outcome = tied
    expected = in_r(
        x,
        outcome,
        """for (f in c(Surv(time, event) ~ x0 + x1 + x5, Surv(time, event) ~ x0 + x1 + x5 + strata(s)))
          out(cox.zph(coxph(f, d, eps = 1e-11), terms = FALSE)$table[1:3, "p"])""",
    )
    pooled = Survival(outcome.time, outcome.event, 0 * outcome.strata)
    assert_allclose([pvalues(x[:, [0, 1, 5]], y) for y in (pooled, outcome)], expected, rtol=1e-6)


def test_crossing_hazards_are_found_and_a_constant_column_has_no_p():
    random = np.random.default_rng(0)
    group = np.arange(300) % 2
    outcome = Survival.of(100 * random.weibull(np.where(group, 0.7, 2.5)), np.ones(300))
    crossing, constant = pvalues(np.column_stack([group, np.ones(300)]), outcome)
    assert crossing < 1e-6
    assert np.isnan(constant)

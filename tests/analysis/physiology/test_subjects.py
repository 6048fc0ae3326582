import numpy as np
import pytest

from analysis.physiology.subjects import factors_of


@pytest.mark.parametrize(("stray", "factors"), [(0, 2), (1e-3, 1)])
def test_filters_are_factored_only_where_that_is_exact(stray, factors):
    rng = np.random.default_rng(0)
    basis = rng.normal(size=(5, 6, 6))
    rows = rng.normal(size=(30, 5)) @ basis.reshape(5, -1)
    rows[7] += stray * rng.normal(size=36)
    found = factors_of(rows.astype(np.float32), basis)
    assert len(found) == factors
    assert np.allclose(np.linalg.multi_dot([*found, np.eye(30)]), rows.T, atol=1e-4)

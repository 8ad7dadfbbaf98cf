import pytest

from tests.accuracy import measure_ap50, name_of, read_baseline

# In points of AP50. Processors round 8-bit kernels differently, which moves a few boxes.
TOLERANCE = 1.0
REWRITE = "python -m tests.accuracy ../shared/data"


@pytest.mark.parametrize("row", read_baseline(), ids=name_of)
def test_accuracy_has_not_fallen(data, row):
    assert row["ap50"] is not None, f"this row has no figure yet: run {REWRITE}"
    assert measure_ap50(data, row) >= row["ap50"] - TOLERANCE, f"if this is meant, run {REWRITE}"

import pytest

from tests.accuracy import measure, metric_of, name_of, read_baseline

# In points. Processors round 8-bit kernels differently, which moves a few boxes, and one moved box
# can cost a track its id.
TOLERANCE = {"ap50": 1.0, "hota": 4.0}
REWRITE = "python -m tests.accuracy ../shared/data"


@pytest.mark.parametrize("row", read_baseline(), ids=name_of)
def test_accuracy_has_not_fallen(data, row):
    metric = metric_of(row)
    assert row[metric] is not None, f"this row has no figure yet: run {REWRITE}"
    assert measure(data, row) >= row[metric] - TOLERANCE[metric], f"if this is meant, run {REWRITE}"

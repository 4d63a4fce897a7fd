import pytest

from plait.support.money import money


@pytest.mark.parametrize(
    ("usd", "shown"),
    [
        (0, "$0.00"),
        (0.1, "$0.10"),
        (0.00007945, "$0.000079"),
        (0.00000015, "$0.00000015"),
        (4.999921, "$4.999921"),
        (0.9999999, "$1.00"),
        (1200.5, "$1,200.50"),
    ],
)
def test_a_sum_keeps_its_cents_and_never_looks_like_nothing(usd, shown):
    assert money(usd) == shown

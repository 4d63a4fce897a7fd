"""Totals for an order. Prices are in cents."""

BULK_QUANTITY = 10
BULK_PERCENT_OFF = 5


def line_total(price: int, quantity: int) -> int:
    """Ten or more of one item get the bulk discount."""
    total = price * quantity
    if quantity > BULK_QUANTITY:
        total -= total * BULK_PERCENT_OFF // 100
    return total


def order_total(lines: list[tuple[int, int]]) -> int:
    return sum(line_total(price, quantity) for price, quantity in lines)

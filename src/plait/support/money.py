"""How a sum of money reads."""


def money(usd: float) -> str:
    """`$1,200.50` or `$0.000079`: to a millionth, or finer where that would look like nothing."""
    whole, _, fraction = f"{usd:,.{6 if usd >= 1e-6 else 9}f}".partition(".")
    return f"${whole}.{fraction.rstrip('0').ljust(2, '0')}"

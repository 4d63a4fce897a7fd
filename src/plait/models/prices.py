"""What calls cost."""

from plait.models.messages import Reply
from plait.models.settings import Price

_MILLION = 1_000_000


class OwnPrices:
    """The prices in a model's entry."""

    def __init__(self, price: Price) -> None:
        self._input = price.input
        self._output = price.output
        self._read = price.input if price.cached_input is None else price.cached_input
        self._write = price.input if price.cache_write is None else price.cache_write

    def cost(self, reply: Reply) -> float:
        read, written = reply.cached_tokens, reply.cache_write_tokens
        fresh = max(0, reply.usage.input_tokens - read - written)
        total = fresh * self._input + read * self._read + written * self._write
        return round((total + reply.usage.output_tokens * self._output) / _MILLION, 12)

    def highest_rates(self, input_tokens: int) -> tuple[float, float]:
        return max(self._input, self._read, self._write) / _MILLION, self._output / _MILLION

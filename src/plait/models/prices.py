"""What calls cost: by the user's own prices, or else by the list in genai-prices."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

from plait.models.messages import Reply
from plait.models.settings import Price

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

_MILLION = 1_000_000
_INPUT_RATES = ("input_mtok", "cache_read_mtok", "cache_write_mtok", "input_image_mtok")
_OUTPUT_RATES = ("output_mtok", "output_reasoning_mtok")


class Prices(Protocol):
    @property
    def usual(self) -> Price:
        """The price to show."""

    def cost(self, reply: Reply) -> float: ...

    def highest_rates(self, input_tokens: int) -> tuple[float, float]: ...


class FlatPrices:
    def __init__(self, price: Price, cache_write_markup: float = 1) -> None:
        self.usual = price
        self._read = price.input if price.cached_input is None else price.cached_input
        marked_up = price.input * cache_write_markup
        self._write = marked_up if price.cache_write is None else price.cache_write

    def cost(self, reply: Reply) -> float:
        read, written = reply.cached_tokens, reply.cache_write_tokens
        fresh = max(0, reply.usage.input_tokens - read - written)
        total = fresh * self.usual.input + read * self._read + written * self._write
        return round((total + reply.usage.output_tokens * self.usual.output) / _MILLION, 12)

    def highest_rates(self, input_tokens: int) -> tuple[float, float]:
        dearest = max(self.usual.input, self._read, self._write)
        return dearest / _MILLION, self.usual.output / _MILLION


class ListedPrices:
    """Prices that may depend on the length of the input and on the time of day."""

    def __init__(self, model: "ModelInfo") -> None:
        self._model = model
        self.context = model.context_window

    @property
    def usual(self) -> Price:
        now = self._model.get_prices(datetime.now(UTC))
        return Price(_rate(now, "input_mtok", 0), _rate(now, "output_mtok", 0))

    def cost(self, reply: Reply) -> float:
        from genai_prices import Usage

        read, written = reply.cached_tokens, reply.cache_write_tokens
        usage = Usage(
            input_tokens=max(reply.usage.input_tokens, read + written),
            cache_read_tokens=read,
            cache_write_tokens=written,
            output_tokens=reply.usage.output_tokens,
        )
        price = self._model.get_prices(datetime.now(UTC)).calc_price(usage)
        return round(float(price["total_price"]), 12)

    def highest_rates(self, input_tokens: int) -> tuple[float, float]:
        # The price may rise while the call waits or runs.
        now = datetime.now(UTC)
        coming = [self._model.get_prices(now + timedelta(minutes=m)) for m in (0, 30, 60)]

        def highest(*names: str) -> float:
            return max(_rate(price, name, input_tokens) for price in coming for name in names)

        fee = highest("requests_kcount") / 1000 / max(1, input_tokens)
        return highest(*_INPUT_RATES) / _MILLION + fee, highest(*_OUTPUT_RATES) / _MILLION


@lru_cache(maxsize=1024)
def listed_prices(price_list: str, model_id: str) -> ListedPrices | None:
    """The first call takes a few tenths of a second, to import the list."""
    from genai_prices.data_snapshot import get_snapshot

    try:
        _, model = get_snapshot().find_provider_model(model_id, None, price_list, None)
    except LookupError:
        return None
    has_price = model.get_prices(datetime.now(UTC)).output_mtok is not None
    return ListedPrices(model) if has_price else None


def _rate(price: "ModelPrice", name: str, input_tokens: int) -> float:
    """The highest tier of one rate that an input of up to `input_tokens` can reach."""
    from genai_prices.types import TieredPrices

    rate = getattr(price, name)
    if isinstance(rate, TieredPrices):
        reached = [tier.price for tier in rate.tiers if input_tokens > tier.start]
        return float(max([rate.base, *reached]))
    return float(rate or 0)

"""Sends one request and feeds the response to a decoder as it arrives."""

import asyncio

import aiohttp

from plait.models import transport
from plait.models.failures import from_response
from plait.models.model import OnDelta
from plait.models.protocols.decoder import Decoder

# How long the end of a finished response is awaited, so that its connection can be used again.
_DRAIN_SECONDS = 0.2


class Exchange:
    def __init__(self, url: str, headers: dict[str, str], timeout: float) -> None:
        self._route = transport.route(url, {"Content-Type": "application/json", **headers})
        self._timeout = timeout

    async def run(self, body: bytes, decoder: Decoder, on_delta: OnDelta) -> None:
        """Leaving early, as by cancellation, closes the connection."""
        try:
            async with (
                asyncio.timeout(self._timeout) as deadline,
                await transport.post(body, self._route) as response,
            ):
                if response.status != 200:
                    error = await transport.read_some(response)
                    raise from_response(response.status, response.headers, error)
                await self._read(response.content, deadline, decoder, on_delta)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, TimeoutError) as error:
            if not decoder.is_finished:
                raise transport.explain(error, self._route["url"], self._timeout) from None
        decoder.close()
        decoder.flush(on_delta)

    async def _read(
        self,
        content: aiohttp.StreamReader,
        deadline: asyncio.Timeout,
        decoder: Decoder,
        on_delta: OnDelta,
    ) -> None:
        clock = asyncio.get_running_loop().time
        # Moving the deadline costs more than decoding a chunk, so it moves in strides.
        stride = self._timeout / 20
        next_move = clock() + stride
        while not decoder.has_ended and (data := await content.readany()):
            events = decoder.events
            try:
                decoder.feed(data)
            finally:
                decoder.flush(on_delta)
            # Keep-alives are not events, so a server that sends only those is stalled too.
            if (now := clock()) > next_move and decoder.events > events:
                next_move = now + stride
                deadline.reschedule(next_move + self._timeout)
        if not content.is_eof():
            deadline.reschedule(clock() + _DRAIN_SECONDS)
            while await content.readany():
                pass

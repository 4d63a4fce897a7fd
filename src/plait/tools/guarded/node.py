"""What the network tools have in common."""

from typing import Annotated, Any

from msgspec import Meta

from plait.engine import Context, Options, Subject
from plait.flow.check import Check
from plait.flow.node import setting
from plait.support.errors import PlaitError
from plait.support.settings import read_settings
from plait.tools.base import ToolNode
from plait.tools.guarded.addresses import web_address
from plait.tools.guarded.messages import MAX_BYTES, Request, Response
from plait.tools.readiness import reporting
from plait.tools.wiring import is_step


class NetworkTool(ToolNode):
    timeout: Annotated[
        float, Meta(gt=0, le=600), setting("Seconds that a request may take.", advanced=True)
    ] = 30

    def check_setup(self, check: Check, options: Options) -> None:
        with reporting(check):
            read_settings()

    def host_of(self, ctx: Context, url: str, **others: Any) -> Subject:
        return Subject("host", web_address(url).host_port_subcomponent or "")

    async def fetch(self, ctx: Context, request: Request) -> Response:
        from plait.tools.guarded.client import fetch

        response = await fetch(
            request,
            private_hosts=read_settings().private_hosts,
            timeout=self.timeout,
            # A person who allowed one address, or one host, did not allow wherever it points.
            may_change_host="network" in ctx.run.options.allow and not self.ask,
        )
        if response.is_cut and response.status < 400 and is_step(self, ctx):
            raise PlaitError(
                f"The request was made, but the response is over the {MAX_BYTES:,} bytes that can "
                "be downloaded. Ask for less at a time."
            )
        return response

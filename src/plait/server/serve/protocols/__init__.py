"""Served flows in other people's protocols."""

from starlette.routing import BaseRoute

from plait.server.serve.protocols import ag_ui, mcp, openai
from plait.server.serve.relay.lending import settle_abandoned_calls
from plait.server.serve.service import Service


def routes(service: Service) -> list[BaseRoute]:
    service.background.append(settle_abandoned_calls)
    return [*openai.routes(service), *mcp.routes(service), *ag_ui.routes(service)]

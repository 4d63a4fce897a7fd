"""Served flows in other people's protocols."""

from starlette.routing import BaseRoute

from plait.server.serve.service import Service


def routes(service: Service) -> list[BaseRoute]:
    return []

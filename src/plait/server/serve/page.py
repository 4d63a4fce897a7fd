"""The chat page. It holds no secret: a link's is in the address's fragment, which is never sent."""

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from plait.server.front_end import FRONT_END, PAGE_HEADERS
from plait.server.serve.api import guarded
from plait.server.serve.errors import reject
from plait.store.links import PAGE


def routes() -> list[BaseRoute]:
    assets = FRONT_END / "assets"
    files = [Mount("/assets", StaticFiles(directory=assets))] if assets.is_dir() else []
    return [Route(PAGE, guarded(_page)), *files]


async def _page(request: Request) -> Response:
    if not (file := FRONT_END / "chat.html").is_file():
        remedy = "Its operator can install Plait from a wheel, or with Node.js present."
        raise reject(503, "not_built", "This server lacks the chat page.", remedy)
    response = FileResponse(file)
    response.raw_headers += PAGE_HEADERS
    return response

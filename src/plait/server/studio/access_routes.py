"""What flows may reach: the user's MCP servers, and the permissions given for good."""

from pathlib import Path

from msgspec import Struct

from plait.engine.permits import flow_texts
from plait.flow.bundle import load_file
from plait.server.endpoints import Missing, Params, Routes
from plait.server.studio.settings_routes import NameParams
from plait.server.studio.studio import Studio
from plait.store import grants
from plait.store.database import database
from plait.store.grants import Grant, Permit
from plait.support.errors import Problem, Refused
from plait.tools.mcp import manage
from plait.tools.mcp.manage import ServerSummary, Trial
from plait.tools.mcp.servers import Server

_NO_GRANT = Problem("There is no such permission.", "It may have been revoked.")

routes = Routes()


class SaveServerParams(NameParams):
    server: Server


class GrantRow(Struct):
    id: str
    flow: str
    """Its path inside the folder, or else its whole path."""
    granted: float
    permit: Permit
    lapsed: bool
    """The flow was changed outside the studio, so the tool asks again."""


class GrantParams(Params):
    id: str


@routes.add("GET", "/api/mcp")
def list_mcp_servers(studio: Studio, params: Params) -> list[ServerSummary]:
    return manage.list_servers()


@routes.add("POST", "/api/mcp/save")
def save_mcp_server(studio: Studio, params: SaveServerParams) -> ServerSummary:
    """Replaces any server of that name. Nothing is started."""
    return manage.add_server(params.name, params.server)


@routes.add("POST", "/api/mcp/remove")
def remove_mcp_server(studio: Studio, params: NameParams) -> None:
    manage.remove_server(params.name)


@routes.add("POST", "/api/mcp/test")
async def test_mcp_server(studio: Studio, params: NameParams) -> Trial:
    """Starts or reaches the server, and lists its tools."""
    return await manage.try_server(params.name)


@routes.add("GET", "/api/grants")
def list_grants(studio: Studio, params: Params) -> list[GrantRow]:
    """Those of every flow, in this folder or not."""
    return [_row(studio, grant) for grant in grants.list_grants(database())]


@routes.add("POST", "/api/grants/test")
def test_grant(studio: Studio, params: GrantParams) -> None:
    """Refused, with the reason, unless it holds for its flow as that is now."""
    grant = next((each for each in grants.list_grants(database()) if each.id == params.id), None)
    if grant is None:
        raise Missing(_NO_GRANT)
    if problem := _lapse(grant):
        raise Refused(problem)


@routes.add("POST", "/api/grants/revoke")
def revoke_grant(studio: Studio, params: GrantParams) -> None:
    if not grants.revoke_grant(database(), params.id):
        raise Missing(_NO_GRANT)


def _row(studio: Studio, grant: Grant) -> GrantRow:
    folder, path = studio.folder, Path(grant.flow)
    name = folder.name_of(path) if path.is_relative_to(folder.root) else grant.flow
    return GrantRow(grant.id, name, grant.granted, grant.permit, _lapse(grant) is not None)


def _lapse(grant: Grant) -> Problem | None:
    """Why it no longer holds, if it does not."""
    flow = Path(grant.flow)
    try:
        texts = flow_texts(load_file(flow).sources)
    except Refused as refusal:
        return Problem(f"{flow.name} cannot be read. {refusal.problems[0].message}")
    changed = [Path(file).name for file, text in texts.items() if not grant.holds_for({file: text})]
    if not changed:
        return None
    cause = f"{', '.join(changed)} changed outside the studio, so the tool asks again."
    return Problem(cause, "Answer Always once more to renew it.")

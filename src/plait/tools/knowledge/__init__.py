"""Search in a folder of documents."""

from typing import Annotated

from msgspec import Meta

from plait.engine import Context, Options
from plait.engine.events import Progress
from plait.flow.check import Check
from plait.flow.node import setting
from plait.search import extra_is_installed
from plait.search.meaning import model_failure
from plait.search.scoring import embed_query
from plait.support.errors import PlaitError
from plait.support.extras import missing_extra
from plait.support.home import home
from plait.support.threads import in_thread
from plait.tools.base import action
from plait.tools.knowledge.documents import find_folder
from plait.tools.project.nodes import ProjectTool
from plait.tools.project.paths import Project

MAX_QUERY_CHARACTERS = 4000

_MOST_SKIPS_NAMED = 20


class Knowledge(ProjectTool):
    """Finds passages in a folder of Markdown, text, PDF, Word and HTML, by words and meaning."""

    kind = "knowledge"
    title = "Knowledge"
    icon = "library"

    folder: Annotated[str, setting("The folder of documents, inside the project.")] = "."
    results: Annotated[int, Meta(ge=1, le=50), setting("The most passages to return.")] = 5

    def check_setup(self, check: Check, options: Options) -> None:
        super().check_setup(check, options)
        if not extra_is_installed():
            missing = missing_extra("knowledge", "The knowledge tool")
            check.error(missing.message, missing.remedy)
        if root := options.project_path:
            try:
                find_folder(Project(root, home().resolve()), self.folder)
            except PlaitError as error:
                check.error(str(error), f"The project is {root}.", "folder")

    @action("read")
    async def search(self, ctx: Context, query: str) -> str:
        """Search the user's documents. Returns passages; name the source of each that you use."""
        from plait.tools.knowledge.finding import find
        from plait.tools.knowledge.index import Index
        from plait.tools.knowledge.indexing import refresh

        def on_progress(label: str, done: int, total: int | None) -> None:
            ctx.emit(Progress(label, done, total))

        project, query = Project.of(ctx), query[:MAX_QUERY_CHARACTERS]
        folder = find_folder(project, self.folder)
        index = Index(project.root, folder)
        listing = await refresh(index, project, folder, on_progress)
        vector = await embed_query(query, on_progress)
        found = await in_thread(find, index, query, vector, self.results)
        parts = [f"Source: {each.source}\n{each.text}" for each in found]
        if not listing.documents:
            parts = [f"There are no documents to search in '{self.folder}'."]
        return "\n\n".join([*(parts or ["No passage matches."]), *_notes(listing.skipped)])


def _notes(skipped: dict[str, str]) -> list[str]:
    notes = []
    if skipped:
        lines = [f"- {name}: {skipped[name]}" for name in sorted(skipped)[:_MOST_SKIPS_NAMED]]
        if more := len(skipped) - len(lines):
            lines.append(f"- and {more:,} more")
        notes.append("\n".join(["Skipped:", *lines]))
    if failure := model_failure():
        notes.append(f"[Searched by words alone: the embedding model is unavailable. {failure}]")
    return notes

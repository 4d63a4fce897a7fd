"""The SDK's tools and results in Plait's terms."""

import base64

from mcp import types

from plait.engine import ToolOutput
from plait.engine.data import as_text
from plait.models.messages import Attachment
from plait.tools.mcp.listing import Listed

MAX_ATTACHMENT_BYTES = 5_000_000
MAX_ATTACHMENTS = 20


def as_listing(tool: types.Tool) -> Listed:
    schema = {key: value for key, value in tool.input_schema.items() if value is not None}
    return Listed(
        name=tool.name,
        description=tool.description or tool.title or tool.name,
        parameters={"type": "object", "properties": {}} | schema,
        read_only=bool(tool.annotations and tool.annotations.read_only_hint),
    )


def as_output(result: types.CallToolResult) -> ToolOutput:
    files: list[Attachment] = []
    texts = [_describe(block, files) for block in result.content]
    has_text = any(isinstance(block, types.TextContent) for block in result.content)
    if result.structured_content is not None and not has_text:
        texts.append(as_text(result.structured_content))
    text = "\n".join(texts) or ("The tool failed." if result.is_error else "Done.")
    return ToolOutput(text, bool(result.is_error), tuple(files))


def _describe(block: types.ContentBlock, files: list[Attachment]) -> str:
    match block:
        case types.TextContent():
            return block.text
        case types.ImageContent() | types.AudioContent():
            return _attach(block.mime_type, block.data, files)
        case types.ResourceLink():
            return f"[{block.name}]({block.uri}) {block.description or ''}".strip()
    resource = block.resource
    if isinstance(resource, types.TextResourceContents):
        return resource.text
    return _attach(resource.mime_type or "application/octet-stream", resource.blob, files)


def _attach(media_type: str, encoded: str, files: list[Attachment]) -> str:
    try:
        file = Attachment(media_type, base64.b64decode(encoded))
    except ValueError:
        return f"[{media_type}: damaged, so it is not shown.]"
    if media_type.startswith("text/"):
        return file.data.decode(errors="replace")
    about = f"{media_type}, {len(file.data):,} bytes"
    if not (file.is_image or file.is_pdf):
        return f"[{about}: not of a kind that can be shown.]"
    if len(file.data) > MAX_ATTACHMENT_BYTES or len(files) == MAX_ATTACHMENTS:
        return f"[{about}: over the limit for attachments.]"
    files.append(file)
    return f"[{about}: attached.]"

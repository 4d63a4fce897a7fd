"""A tool type is a node whose actions are typed methods."""

from collections.abc import Awaitable, Callable, Sequence
from functools import cache, partial
from typing import Annotated, Any, TypeVar

from msgspec import Struct, structs

from plait.engine import Call, Context, Inputs, Output, Preview, Subject, Tool
from plait.engine.signature import Signature
from plait.flow.node import Effect, Node, setting
from plait.models.messages import Json
from plait.support.errors import PlaitError
from plait.tools.wiring import as_value, call_as_step

Method = TypeVar("Method", bound=Callable[..., Any])


class Action(Struct):
    method: Callable[..., Any]
    signature: Signature
    effects: frozenset[Effect]
    about: Callable[..., Subject | None] | None = None
    preview: Callable[..., Awaitable[Preview]] | None = None

    def having(self, *effects: Effect) -> "Action":
        """The same action with other effects, for when they depend on a setting."""
        return structs.replace(self, effects=frozenset(effects))


def action(
    *effects: Effect,
    about: Callable[..., Subject | None] | None = None,
    preview: Callable[..., Awaitable[Preview]] | None = None,
) -> Callable[[Method], Method]:
    """Marks `async def name(self, ctx, …typed arguments)`. Its docstring is for the model.

    `about` names the command, folder or host that a permission may be narrowed to, and the async
    `preview` shows what would change. Each is called like the method, with arguments by name.
    """

    def mark(method: Method) -> Method:
        vars(method).update(effects=frozenset(effects), about=about, preview=preview)
        return method

    return mark


class ToolNode(Node):
    group = "Tools"
    role = "tool"

    ask: Annotated[bool, setting("Ask a person before every call.", advanced=True)] = False

    def actions(self) -> Sequence[Action]:
        """The actions that these settings leave. The first is the one that a data wire runs."""
        return _declared_actions(type(self))

    def effects(self) -> frozenset[Effect]:
        return frozenset(effect for each in self.actions() for effect in each.effects)

    async def offer(self, ctx: Context, node_id: str) -> Sequence[Tool]:
        several = len(_declared_actions(type(self))) > 1
        return [
            self._tool(each, f"{node_id}_{each.signature.name}" if several else node_id)
            for each in self.actions()
        ]

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        tool = (await self.offer(ctx, ctx.node_id))[0]
        return await call_as_step(ctx, tool, self.step_arguments(ctx, tool, inputs.text))

    def step_arguments(self, ctx: Context, tool: Tool, text: str) -> Json:
        """The call that incoming text stands for."""
        return {tool.spec.main: as_value(text)} if tool.spec.main else {}

    async def perform(self, action: Action, call: Call) -> Any:
        """Do a call that is permitted, unless it would no longer do what a person was shown."""
        shown = call.basis and action.preview
        if shown and (await self._apply(shown, call)).basis != call.basis:
            raise PlaitError(
                "Nothing was done, because what the user approved has changed since. Look again."
            )
        return await self._apply(action.method, call)

    def _apply(self, function: Callable[..., Any], call: Call) -> Any:
        return function(self, call.ctx, **call.arguments)

    def _tool(self, action: Action, name: str) -> Tool:
        description = "\n".join(filter(None, (action.signature.description, self.description)))
        return Tool(
            spec=action.signature.spec(name, description),
            run=partial(self.perform, action),
            parse=action.signature.parse,
            effects=action.effects,
            repeatable=action.effects <= {"read"},
            ask=self.ask,
            about=partial(self._apply, action.about) if action.about else None,
            preview=partial(self._apply, action.preview) if action.preview else None,
        )


@cache
def _declared_actions(tool_type: type[ToolNode]) -> list[Action]:
    members = {name: m for base in reversed(tool_type.__mro__) for name, m in vars(base).items()}
    return [
        Action(method, Signature(method, skip=2), method.effects, method.about, method.preview)
        for method in members.values()
        if callable(method) and hasattr(method, "effects")
    ]

"""A tool type is a node whose actions are typed methods."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, TypeVar

from msgspec import Struct

from plait.engine import Call, Context, Inputs, Output, Tool
from plait.engine.calls import call_tool
from plait.engine.signature import Signature
from plait.flow.node import Effect, Node, setting

Method = TypeVar("Method", bound=Callable[..., Any])


class Action(Struct):
    method: Callable[..., Any]
    signature: Signature
    effects: frozenset[Effect]


def action(*effects: Effect) -> Callable[[Method], Method]:
    """Marks `async def name(self, ctx, …typed arguments)`. Its docstring is for the model."""

    def mark(method: Method) -> Method:
        vars(method)["effects"] = frozenset(effects)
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
        arguments = {tool.spec.main: inputs.text} if tool.spec.main else {}
        output = await call_tool(ctx, "call", tool, arguments, must_succeed=True)
        return Output(output.text, attachments=output.attachments)

    def _tool(self, action: Action, name: str) -> Tool:
        async def run(call: Call) -> Any:
            return await action.method(self, call.ctx, **call.arguments)

        description = "\n".join(filter(None, (action.signature.description, self.description)))
        return Tool(
            spec=action.signature.spec(name, description),
            run=run,
            parse=action.signature.parse,
            effects=action.effects,
            repeatable=action.effects <= {"read"},
            ask=self.ask,
        )


@cache
def _declared_actions(tool_type: type[ToolNode]) -> list[Action]:
    members = {name: m for base in reversed(tool_type.__mro__) for name, m in vars(base).items()}
    return [
        Action(method, Signature(method, skip=2), method.effects)
        for method in members.values()
        if callable(method) and hasattr(method, "effects")
    ]

"""The agent's declaration: its settings, ports and checks."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, structs

from plait.agents.answers import AnswerShape
from plait.agents.character import Character
from plait.agents.loop import converse
from plait.agents.schema_keywords import check_keywords
from plait.agents.wired_messages import read_messages
from plait.engine import Context, Inputs, Options, Output
from plait.engine.credits import is_metered
from plait.flow.check import Check
from plait.flow.graph import Graph
from plait.flow.node import Count, Node, setting
from plait.flow.ports import ERROR_OUT, TEXT_IN, InPort, OutPort
from plait.models import open_model
from plait.models.messages import ReasoningEffort, ReasoningFormat, ToolProtocol
from plait.support.errors import PlaitError, Refused


class Agent(Node):
    """Calls a model, runs the tools it asks for, and repeats until it answers."""

    kind = "agent"
    title = "Agent"
    group = "Think"
    icon = "bot"
    inputs = (
        TEXT_IN,
        InPort("messages", "A conversation to go on from.", ("messages",)),
        InPort("prompt", "Replaces the system prompt.", ("text",), configures=True),
        InPort("output_schema", "Replaces the answer's schema.", ("json",), configures=True),
    )
    outputs = (
        OutPort("text", "The answer."),
        OutPort("message", "The answer as an assistant message.", "messages"),
        OutPort("data", "The parsed answer.", "json"),
        OutPort("usage", "Tokens and cost, sub-agents included.", "report"),
        OutPort("leg_costs", "Each model call's usage, with the tools it served.", "report"),
        OutPort("steps", "Input, tool activity, timings, errors and output.", "report"),
        ERROR_OUT,
    )

    answer_type: ClassVar[Any] = None
    """The Python type behind `output_schema`. A flow built in code sets it on the instance."""

    prompt: Annotated[str, setting("The system prompt, sent as typed.", editor="markdown")] = ""
    model: Annotated[str | None, setting("Unset, it is your default.", editor="model")] = None
    tools: Annotated[
        list[str], setting("The only tools it can use: node ids or tool types.", editor="tools")
    ] = []
    character: Annotated[
        Character | None, setting("An identity and a personality, present in every call.")
    ] = None
    history: Annotated[
        int, Meta(ge=0), setting("How many of its earlier turns it sees in a session.")
    ] = 100
    max_steps: Annotated[Count, setting("Rounds of tool calls before it must answer.")] = 50
    token_budget: Annotated[
        Count | None, setting("Tokens in and out for one activation, sub-agents included.")
    ] = None
    temperature: Annotated[
        Annotated[float, Meta(ge=0, le=2)] | None, setting("Higher gives more varied answers.")
    ] = None
    max_tokens: Annotated[Count | None, setting("The longest reply to one call.")] = None
    can_stop_feedback: Annotated[
        bool, setting("Lets it end the loop that it is in, by calling stop_feedback.")
    ] = False
    output_schema: Annotated[
        dict[str, Any] | None,
        setting("A JSON Schema that the answer must fit.", editor="schema", advanced=True),
    ] = None
    fallback: Annotated[
        list[str], setting("Models to try when it is unavailable.", editor="model", advanced=True)
    ] = []
    history_tools: Annotated[
        bool, setting("Keeps tool calls in its history, not only answers.", advanced=True)
    ] = False
    current_date: Annotated[bool, setting("Tells it the date and time.", advanced=True)] = True
    reasoning_effort: Annotated[
        ReasoningEffort | None, setting("How long a reasoning model thinks.", advanced=True)
    ] = None
    reasoning_format: Annotated[
        ReasoningFormat, setting("Where the model puts its reasoning.", advanced=True)
    ] = "auto"
    delta_type: Annotated[
        Literal["message", "reasoning"],
        setting("With `reasoning`, a text output shows the answer only at the end.", advanced=True),
    ] = "message"
    tool_protocol: Annotated[
        ToolProtocol, setting("`triggers` is for models without tool calling.", advanced=True)
    ] = "auto"
    handle_parse_errors: Annotated[
        bool, setting("Sends a malformed call back to the model. Off, it fails.", advanced=True)
    ] = True
    verbose: Annotated[
        bool, setting("Logs full requests and replies, without secrets.", advanced=True)
    ] = False

    def callees(self) -> Sequence[str]:
        return self.tools

    def can_stop_loop(self, graph: Graph) -> bool:
        return self.can_stop_feedback

    def model_names(self, options: Options) -> list[str | None]:
        """The models to try, in order. None is the user's default."""
        return [options.model] if options.model else [self.model or None, *self.fallback]

    def check(self, check: Check) -> None:
        graph = check.graph
        if slot := check.slot_in(self.prompt):
            cause = f"The model is sent {slot} as typed: only a template fills slots."
            remedy = "What is wired in arrives as its message. Or wire a template to 'prompt'."
            check.warn(cause, remedy, "prompt")
        given = [("output_schema", self.output_schema)] if self.output_schema is not None else []
        for wire in filter(graph.is_constant, graph.wires_into(check.node_id)):
            value = graph.nodes[wire.source].constant()
            if not isinstance(value, str):
                given.append((wire.target_port, value))
        for port, value in given:
            try:
                if port == "output_schema":
                    AnswerShape(value)
                    check_keywords(check, value)
                elif port == "messages":
                    read_messages([value])
            except PlaitError as error:
                check.error(str(error), "Correct it, or remove it.", port)

    def check_setup(self, check: Check, options: Options) -> None:
        for name in self.model_names(options):
            try:
                model = open_model(name, options.lane)
            except Refused as refusal:
                for problem in refusal.problems:
                    if problem.file and check.errors is not None:
                        first = (p.node for p in check.errors if p.message == problem.message)
                        check.errors.append(
                            structs.replace(problem, node=next(first, check.node_id))
                        )
                    else:
                        check.error(problem.message, problem.remedy, "model")
                continue
            has_budget = options.budget is not None
            if (has_budget or is_metered(options.payer)) and model.highest_rates(0) is None:
                what = "A budget cannot be kept" if has_budget else "Credits cannot be charged"
                cause = f"{what}, as the price of '{model.name}' is unknown."
                check.error(cause, "Give the model a 'price' in models.yaml.", "model")

    def start_details(self, ctx: Context, inputs: Inputs) -> dict[str, Any]:
        name = self.model_names(ctx.run.options)[0]
        if ctx.run.playback:  # It needs no model, so none may be set up.
            return {"model": name, "input": inputs.briefing}
        model = open_model(name, ctx.run.options.lane)
        return {"model": model.name, "lane": model.lane, "input": inputs.briefing}

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        spark = ctx.run.options.spark
        if spark is None or spark.agent != ctx.path:
            return await converse(ctx, self, inputs)
        worker = structs.replace(
            self,
            tools=self.tools if spark.inherit_tools else [],
            max_steps=spark.max_turns,
            output_schema=None,
            can_stop_feedback=False,
        )
        return await converse(ctx, worker, inputs)

"""The one ordered stream that every interface reads."""

from typing import Any, ClassVar, Literal

from msgspec import Struct

from plait.engine.outcome import Approval, NodeStatus, Reason, Status
from plait.models.messages import Usage
from plait.support.errors import Problem


class BaseEvent(Struct, kw_only=True, omit_defaults=True, tag_field="type"):
    seq: int = 0
    at: float = 0
    """Seconds since the Unix epoch."""
    node: str | None = None
    """Inside a sub-flow, the ids of the flow nodes around it come first: `review/critic`."""
    path: str | None = None
    """Which activation of the node: `refine/2/writer`. A child's path extends its parent's."""


class RunStart(BaseEvent, tag="run_start"):
    type: ClassVar[Literal["run_start"]] = "run_start"
    run: str
    message: str
    resumed: bool = False


class RunEnd(BaseEvent, tag="run_end"):
    type: ClassVar[Literal["run_end"]] = "run_end"
    status: Status
    text: str
    usage: Usage
    reason: Reason | None = None
    error: str | None = None
    approvals: list[Approval] = []
    problems: list[Problem] = []
    data: Any = None


class NodeStart(BaseEvent, tag="node_start"):
    type: ClassVar[Literal["node_start"]] = "node_start"
    node_type: str
    label: str
    parent: str | None = None
    """The path of the activation that started this one."""
    final: bool = False
    """Its answer will be the whole result, so a caller may be streamed it."""
    model: str | None = None
    lane: str | None = None
    input: str | None = None
    """What an agent was asked."""


class NodeEnd(BaseEvent, tag="node_end"):
    type: ClassVar[Literal["node_end"]] = "node_end"
    status: NodeStatus
    text: str
    seconds: float
    usage: Usage | None = None
    reason: Reason | None = None
    error: str | None = None
    ports: dict[str, str] | None = None
    """As text, what left by the other ports that a window watches."""


class AgenticStart(BaseEvent, tag="agentic_start"):
    type: ClassVar[Literal["agentic_start"]] = "agentic_start"
    tools: list[str]
    max_steps: int


class AgenticStep(BaseEvent, tag="agentic_step"):
    type: ClassVar[Literal["agentic_step"]] = "agentic_step"
    step: int


class ApprovalRequest(BaseEvent, tag="approval_request"):
    type: ClassVar[Literal["approval_request"]] = "approval_request"
    approval: Approval


class ApprovalAnswer(BaseEvent, tag="approval_answer"):
    type: ClassVar[Literal["approval_answer"]] = "approval_answer"
    id: str
    approved: bool


class Delta(BaseEvent, tag="delta"):
    type: ClassVar[Literal["delta"]] = "delta"
    kind: Literal["message", "reasoning"]
    text: str


class LegStart(BaseEvent, tag="leg_start"):
    type: ClassVar[Literal["leg_start"]] = "leg_start"
    leg: int
    model: str


class LegRetry(BaseEvent, tag="leg_retry"):
    """The leg's text so far is void."""

    type: ClassVar[Literal["leg_retry"]] = "leg_retry"
    leg: int
    model: str
    """The model that is tried next."""
    error: str
    wait: float


class LegEnd(BaseEvent, tag="leg_end"):
    type: ClassVar[Literal["leg_end"]] = "leg_end"
    leg: int
    model: str
    usage: Usage
    seconds: float
    calls: int = 0
    """How many tools the reply asks for. If any, its text is not the answer."""
    cached_tokens: int = 0
    estimated: bool = False
    """The provider reported no usage."""
    reused: bool = False
    """It comes from another run's recording, so this run does not pay for it."""


class ToolStart(BaseEvent, tag="tool_start"):
    type: ClassVar[Literal["tool_start"]] = "tool_start"
    call: str
    """Unique in the run. A sub-agent's path extends it."""
    tool: str
    arguments: dict[str, Any]


class ToolEnd(BaseEvent, tag="tool_end"):
    type: ClassVar[Literal["tool_end"]] = "tool_end"
    call: str
    tool: str
    arguments: dict[str, Any]
    seconds: float
    result: str | None = None
    error: str | None = None
    reused: bool = False
    """It comes from another run's recording, and did not run again."""


class PipelineStep(BaseEvent, tag="pipeline_step"):
    type: ClassVar[Literal["pipeline_step"]] = "pipeline_step"
    step: int
    of: int
    member: str


class LoopPass(BaseEvent, tag="loop_pass"):
    type: ClassVar[Literal["loop_pass"]] = "loop_pass"
    number: int
    of: int


class MemoryUpdate(BaseEvent, tag="memory_update"):
    type: ClassVar[Literal["memory_update"]] = "memory_update"
    action: str
    id: str
    text: str


class Progress(BaseEvent, tag="progress"):
    """Slow preparation, such as a download. The journal does not keep it."""

    type: ClassVar[Literal["progress"]] = "progress"
    label: str
    done: int
    total: int | None


Event = (
    RunStart
    | RunEnd
    | NodeStart
    | NodeEnd
    | AgenticStart
    | AgenticStep
    | ApprovalRequest
    | ApprovalAnswer
    | Delta
    | LegStart
    | LegRetry
    | LegEnd
    | ToolStart
    | ToolEnd
    | PipelineStep
    | LoopPass
    | MemoryUpdate
    | Progress
)

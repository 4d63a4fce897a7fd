"""One activation's exchange with a model. Each call is a leg, and each leg a step."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

from msgspec import structs

from plait.agents.answers import Misfit
from plait.agents.leg import Caller, Leg
from plait.agents.sizes import Sizer
from plait.agents.window import Window
from plait.engine import Context
from plait.engine.budget import Exhausted, short_of_a_round
from plait.engine.events import LegRetry
from plait.engine.journal import fingerprint
from plait.engine.outcome import Reason
from plait.engine.steps import NOT_RECORDED, recorded
from plait.models.messages import Message, Request, Text, ToolResult
from plait.support.errors import PlaitError

if TYPE_CHECKING:
    from plait.agents.node import Agent

_ANSWER_TOKENS = 2_000
_WRAP_UP = "\n\n[No more tools can be used. Give your best answer now, from what you have.]"


class Conversation:
    def __init__(
        self, ctx: Context, agent: "Agent", request: Request, window: Window | None
    ) -> None:
        self._window = window
        self.legs: list[Leg] = []
        self._ctx = ctx
        self._request = request
        self._messages = request.messages = list(request.messages)
        self._sizer = Sizer(request)
        names = agent.model_names(ctx.run.options)
        self._caller = Caller(ctx, names, self._sizer, agent.delta_type, self._make_room)
        # A leg's input is told as what is new since the last leg, so its cost does not grow.
        self._given: Any = _essence(request, names[0])

    @property
    def latest_text(self) -> str:
        return next((text for leg in self.legs[::-1] if (text := leg.reply.message.text)), "")

    async def ask(self, vet: Callable[[Message], None] | None = None) -> Message:
        """The model's next reply. Raises `Exhausted` if a ceiling ends the conversation.

        If `vet` raises, the leg has failed, and so a resume asks for it again.
        """
        key = f"leg/{len(self.legs) + 1}"
        if self._ctx.ceilings and (reason := self._shortage(key)):
            await self.wrap_up(reason)
        leg = await self._take(key, self._request, vet)
        if leg.reply.cut_off:
            raise Exhausted(leg.capped_by or "max_tokens")
        return leg.reply.message

    async def wrap_up(self, reason: Reason) -> NoReturn:
        """Ask for the best answer so far, with tools off, and end."""
        self._ctx.hit_limit(reason)
        # Some providers reject a user turn after tool results, so the note joins the last of them.
        *earlier, last = self._messages
        *parts, part = last.parts
        if isinstance(part, Text | ToolResult):
            last = Message(last.role, (*parts, structs.replace(part, text=part.text + _WRAP_UP)))
        request = structs.replace(self._request, messages=[*earlier, last], tools_off=True)
        await self._take(f"leg/{len(self.legs) + 1}/{reason}", request)
        raise Exhausted(reason)

    @contextmanager
    def room_for_an_answer(self) -> Iterator[None]:
        """Keeps sub-agents from spending the tokens that this agent needs to report their work."""
        ceilings = [each for each in self._ctx.ceilings if each.reason == "token_budget"]
        shares = {
            each: self._sizer.size().likely + min(_ANSWER_TOKENS, max(each.left, 0) / 4)
            for each in ceilings
        }
        for ceiling, share in shares.items():
            ceiling.set_aside += share
        try:
            yield
        finally:
            for ceiling, share in shares.items():
                ceiling.set_aside -= share

    def add(self, reply: Message, response: Message) -> None:
        self._given = {"after": fingerprint((self._given, reply)), "messages": [response]}
        self._messages += reply, response

    def send_back(self, reply: Message, misfit: Misfit) -> None:
        cause = f"That answer does not fit the schema: {misfit}"
        self._ctx.mark(LegRetry(len(self.legs), self.legs[-1].reply.model, cause, 0.0))
        if not reply.text.strip():
            reply = Message("assistant", (Text("(no text)"),))
        self.add(reply, Message("user", (Text(f"{cause} Send the corrected JSON alone."),)))

    def _make_room(self, request: Request) -> bool:
        """A model's context may be unknown, or tool results may have filled it since the start."""
        if not (self._window and self._window.lengths):
            return False
        self._window.halve(self._messages)
        if request is not self._request:  # A wrap-up has a last message of its own.
            request.messages = [*self._messages[:-1], request.messages[-1]]
        self._sizer.forget_count()
        return True

    def _shortage(self, key: str) -> Reason | None:
        ctx = self._ctx
        if self._messages[-1].role != "tool":
            return None
        # Other branches may have spent differently by now, so a resume follows the journal.
        if playback := ctx.run.playback:
            reasons: tuple[Reason, ...] = ("token_budget", "budget", "credits")
            taken = (each for each in reasons if playback.find(f"{ctx.path}/{key}/{each}"))
            return None if playback.find(f"{ctx.path}/{key}") else next(taken, None)
        if recorded(ctx, key, Leg, self._given) is not NOT_RECORDED:
            return None
        if recorded(ctx, f"{key}/token_budget", Leg, self._given) is not NOT_RECORDED:
            return "token_budget"
        return short_of_a_round(ctx.ceilings, self._caller.model, self._sizer.size())

    async def _take(
        self, key: str, request: Request, vet: Callable[[Message], None] | None = None
    ) -> Leg:
        ctx = self._ctx

        async def call() -> Leg:
            leg = await self._caller.call(len(self.legs) + 1, request)
            try:
                if vet and not leg.reply.cut_off:
                    vet(leg.reply.message)
            except PlaitError:
                ctx.charge(leg.reply.usage)
                raise
            return leg

        retell = partial(self._caller.retell, len(self.legs) + 1)
        leg = await ctx.step(key, call, Leg, self._given, retell)
        ctx.charge(leg.reply.usage)
        try:
            while again := self._asking_again(key, leg):
                leg = await ctx.step(key := again, call, Leg, self._given, retell)
                ctx.charge(leg.reply.usage)
        finally:  # If there is no more money after all, what was had is the best answer.
            self.legs.append(leg)
        self._sizer.calibrate(leg.reply)
        return leg

    def _asking_again(self, key: str, leg: Leg) -> str | None:
        """A reply that the money cut short is asked for again when there may be more."""
        ctx = self._ctx
        if leg.budget is not None and leg.budget != ctx.run.options.budget:
            return f"{key}/{leg.budget}"
        if not (leg.reply.cut_off and leg.capped_by == "credits"):
            return None
        again, playback = f"{key}/topped_up", ctx.run.playback
        if playback:
            return again if playback.find(f"{ctx.path}/{again}") else None
        return again if recorded(ctx, key, Leg, self._given) is not NOT_RECORDED else None


def _essence(request: Request, model: str | None) -> dict[str, Any]:
    """What is asked, without what is unset: a setting added later must not void old recordings."""
    settings = {"model": model, **structs.asdict(request), "messages": tuple(request.messages)}
    return {
        name: value
        for name, value in settings.items()
        if name != "verbose" and value is not False and value not in (None, "", [], ())
        if not (name in ("reasoning_format", "tool_protocol") and value == "auto")
    }

"""Flows that the tests of several protocols serve."""


def flow_of(nodes, wires):
    return f"plait: 1\nnodes:\n  ask: {{type: input}}\n{nodes}\nwires: {wires}\n"


PLAIN = flow_of("  bot: {type: agent, prompt: The secret prompt.}", "[ask -> bot]")

CHAIN = flow_of(
    """
  draft: {type: agent, tools: [calculator]}
  polish: {type: agent}
  both: {type: pipeline, nodes: [draft, polish]}""",
    "[ask -> both]",
)

LOOP = flow_of(
    """
  refine: {type: loop, nodes: [writer, critic]}
  writer: {type: agent}
  critic: {type: agent, can_stop_feedback: true}""",
    "[ask -> refine]",
)

SHAPED = flow_of("  bot: {type: agent, output_schema: {type: object}}", "[ask -> bot]")

REVIEW = flow_of("  check: {type: approval}", "[ask -> check]")

TWO_REVIEWS = flow_of(
    "  one: {type: approval}\n  two: {type: approval}", "[ask -> one, ask -> two]"
)

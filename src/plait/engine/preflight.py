"""The checks before a run that depend on the machine and the options, not on the file alone."""

from plait.engine.options import Options
from plait.flow.bundle import Bundle
from plait.flow.check import Check
from plait.support.errors import Problem


def setup_problems(bundle: Bundle, options: Options) -> list[Problem]:
    problems: list[Problem] = []
    for graph, node_id in bundle.with_setup:
        node, check = graph.node(node_id), Check(graph, node_id, problems)
        if node.needs_project and options.project is None:
            remedy = "Name the folder that it may work in, with --project DIR."
            check.error(f"The {node.kind} tool needs a project, and none is open.", remedy)
        node.check_setup(check, options)
    return list(dict.fromkeys(problems))


def message_problems(bundle: Bundle, options: Options) -> list[Problem]:
    graph = bundle.graph
    problems: list[Problem] = []
    if graph.start and not options.message.strip() and not options.attachments:
        remedy = "Write one in this node's 'message', or give the run one."
        Check(graph, graph.start, problems).error("There is no message.", remedy)
    return problems

"""Runs driven by any number of workers. PostgreSQL holds the truth; Temporal says who works."""

import os
from importlib.util import find_spec

from plait.store.database import URL_VARIABLE
from plait.support.errors import Problem, Refused
from plait.support.extras import missing_extra

ADDRESS_VARIABLE = "PLAIT_TEMPORAL"


def check_environment() -> None:
    """Call it before importing the rest of this package."""
    examples = {ADDRESS_VARIABLE: "host:7233", URL_VARIABLE: "postgresql://user:password@host/db"}
    problems = [
        Problem(f"Workers need {name}, which is not set.", f"Set it like {example}.")
        for name, example in examples.items()
        if not os.environ.get(name, "").strip()
    ]
    if not (find_spec("temporalio") and find_spec("psycopg")):
        problems.append(missing_extra("cluster", "Working with Temporal"))
    if problems:
        raise Refused(*problems)

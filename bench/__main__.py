"""Measures Plait beside other agent runtimes, and prints each figure with its target."""

import argparse
import importlib
import pkgutil

from bench import suites
from bench.harness import Bench, paced_model
from bench.report import show
from bench.runtimes import FLOORS, PEERS


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    others = [*PEERS, *FLOORS]
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=names, default=names, help="default: all")
    parser.add_argument(
        "--peers", nargs="*", choices=others, default=others, help="default: all; may be empty"
    )
    parser.add_argument(
        "--repeats", type=int, default=3, help="samples behind each median (default: 3)"
    )
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    with paced_model() as url:
        bench = Bench(url, options.repeats, frozenset(options.peers))
        for name in options.suites:
            for table in importlib.import_module(f"bench.suites.{name}").measure(bench):
                show(table)


if __name__ == "__main__":
    main()

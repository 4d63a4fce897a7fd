"""The `plait` command."""

import os
import signal
import sys

# With --json or --events these print an outcome, whatever it is.
_DRIVE_A_RUN = {"run", "resume", "approve", "deny", "replay", "fork"}
_USAGE = '"usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null}'
# Written out, because a signal can arrive in the middle of any import.
_STOPPED = {
    "--json": '{"run":null,"status":"stopped","reason":null,"error":null,"text":"","data":null,'
    f'{_USAGE},"nodes":{{}},"approvals":[],"problems":[]}}\n',
    "--events": f'{{"type":"run_end","status":"stopped","text":"",{_USAGE},"seq":1}}\n',
}


def main() -> None:
    if _drives_a_run():
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop_unstarted)
    try:
        from plait.cli.group import dispatch

        dispatch()
    except KeyboardInterrupt:
        sys.exit(130)


def _drives_a_run() -> bool:
    return not _DRIVE_A_RUN.isdisjoint(sys.argv[1:2])


def outcome_flag() -> str | None:
    """Which of --json and --events a run's outcome is to be printed for."""
    return next((flag for flag in _STOPPED if flag in sys.argv), None) if _drives_a_run() else None


def stop_unstarted(*_: object) -> None:
    """Until a run takes the signals over, nothing has begun, so there is nothing to wind up."""
    try:
        if flag := outcome_flag():
            os.write(1, _STOPPED[flag].encode())
    finally:
        os._exit(130)

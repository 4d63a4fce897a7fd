"""How much memory this process has needed."""

from pathlib import Path


def peak_mib() -> float:
    """Linux only. `ru_maxrss` would not do: it starts from the peak of the parent process."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024

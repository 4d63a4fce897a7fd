"""The command line that confines a program: bubblewrap on Linux, sandbox-exec on macOS."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from plait.support.errors import PlaitError
from plait.tools.project.protection import Protection

MAX_PROTECTED_PATHS = 1_000  # Each is a mount, and bubblewrap takes quadratic time over them.
MAX_PROCESSES = 4_096  # Threads count too.

# Not /run, /var or /tmp: their sockets would hand work to services outside.
_LINUX = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix/store /run/current-system"
_MACOS = "/usr /bin /sbin /opt /System /Library /Applications /private/etc /private/var/select /dev"
_SYSTEM = [Path(name) for name in (_MACOS if sys.platform == "darwin" else _LINUX).split()]
_SYSTEM_SECRETS = [
    Path("/etc", name) for name in ("shadow", "shadow-", "gshadow", "ssh", "ssl/private")
]
_NAME_SERVERS = "/etc/resolv.conf"


@cache
def find_sandbox() -> str | None:
    """The sandbox program, if the system has one and lets it work."""
    if sys.platform == "darwin":
        program, trial = "/usr/bin/sandbox-exec", ["-p", "(version 1)(allow default)"]
    else:
        program = system_program("bwrap") or ""
        trial = _bubblewrap_base(network=False)
    try:
        command = [program, *trial, "/bin/sh", "-c", ":"]
        subprocess.run(command, capture_output=True, check=True, timeout=10, env={})
    except (OSError, subprocess.SubprocessError):
        return None
    return program


def system_program(name: str) -> str | None:
    """A folder on `PATH` that is not the system's might be one that commands can write to."""
    folders = [each for each in os.get_exec_path() if _is_system(Path(each))]
    return shutil.which(name, path=os.pathsep.join(folders))


def is_visible(path: Path) -> bool:
    """Whether a sandboxed program can read this real path outside its project."""
    return any(map(path.is_relative_to, (*_SYSTEM, *_own_python())))


@contextmanager
def confinement(
    program: str, protection: Protection, *, network: bool
) -> Iterator[tuple[list[str], str]]:
    """What to put before a command, and the scratch folder that it will have."""
    walls = _Walls.around(protection)
    if sys.platform == "darwin":
        with TemporaryDirectory(prefix="plait-", ignore_cleanup_errors=True) as folder:
            scratch = Path(folder).resolve()
            yield (
                [program, "-p", _seatbelt(walls, protection.fixed, scratch, network)],
                str(scratch),
            )
    else:
        yield [program, *_bubblewrap(walls, network), *_first_process()], "/tmp"


@dataclass
class _Walls:
    root: Path
    hidden_outside: list[Path]
    hidden: list[Path]
    read_only: list[Path]
    pinned: list[Path]
    """Folders that cannot be renamed, since that would move something protected."""

    @classmethod
    def around(cls, protection: Protection) -> "_Walls":
        root = protection.project.root
        named = (protection.project.plait_home, Path.home(), *_SYSTEM_SECRETS)
        private = [path.resolve() for path in named if os.path.lexists(path)]
        secret = [*protection.hidden, *private]
        hidden = _outermost([path for path in secret if root in path.parents])
        beyond = [path for path in secret if not path.is_relative_to(root)]
        outside = _outermost([path for path in beyond if _is_system(path) and path not in _SYSTEM])
        read_only = _outermost(protection.read_only)
        above = {up for path in (*protection.fixed, *hidden) for up in path.parents}
        closed = {*read_only, *hidden}
        pinned = sorted(
            up
            for up in above
            if root in up.parents and closed.isdisjoint((up, *up.parents)) and _is_real_folder(up)
        )
        if len(closed) + len(pinned) > MAX_PROTECTED_PATHS:
            raise PlaitError(
                f"The project has over {MAX_PROTECTED_PATHS:,} key files, git settings and folders "
                "above them to protect. Choose a smaller folder as the project."
            )
        return cls(root, outside, hidden, read_only, pinned)


def _outermost(paths: list[Path]) -> list[Path]:
    known = set(paths)
    return sorted(path for path in known if known.isdisjoint(path.parents))


def _bubblewrap_base(*, network: bool) -> list[str]:
    words = ["--unshare-all", "--die-with-parent", "--as-pid-1", "--cap-drop", "ALL"]
    for folder in _SYSTEM:
        words += ["--ro-bind-try", str(folder), str(folder)]
    if network:
        servers = os.path.realpath(_NAME_SERVERS)
        words += ["--share-net", "--ro-bind-try", servers, servers]
    return [*words, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]


def _bubblewrap(walls: _Walls, network: bool) -> list[str]:
    """Each mount covers those before it."""
    words = [*_bubblewrap_base(network=network), *_covers(walls.hidden_outside)]
    for link, target in _links_to_own_python():
        words += ["--symlink", str(target), str(link)]
    # Python 3.15 warns at each start if the folder of an editable install is missing.
    for entry in filter(Path.is_absolute, map(Path, sys.path)):
        words += [] if is_visible(entry) else ["--dir", str(entry)]
    for option, paths in (
        ("--ro-bind-try", _own_python()),
        ("--bind", [walls.root, *walls.pinned]),
        ("--ro-bind", walls.read_only),
    ):
        words += [word for path in paths for word in (option, str(path), str(path))]
    words += _covers(walls.hidden)
    for folder in (*filter(Path.is_dir, walls.hidden), "/"):
        words += ["--remount-ro", str(folder)]
    return [*words, "--chdir", str(walls.root), "--"]


def _first_process() -> list[str]:
    """Process 1 ignores most signals, so a shell takes that place. When it ends, all the rest do.

    It sets the limits that the command inherits, and offers it as the first to go if memory ends.
    """
    half_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    # A soft limit, because sanitizers reserve terabytes and must be able to lift it.
    limits = ["echo 1000 >/proc/self/oom_score_adj", f"ulimit -S -d {half_memory // 1024}"]
    # Older kernels would count all of the user's processes, not just the sandbox's.
    if [int(part) for part in re.findall(r"\d+", os.uname().release)[:2]] >= [5, 14]:
        limits.append(f"ulimit -u {MAX_PROCESSES} || ulimit -p {MAX_PROCESSES}")  # bash, dash
    return ["/bin/sh", "-c", f'{{ {"; ".join(limits)}; }} 2>/dev/null; "$@"; exit $?', "sandbox"]


def _covers(paths: list[Path]) -> Iterator[str]:
    for path in paths:
        yield from ("--tmpfs", str(path)) if path.is_dir() else ("--ro-bind", os.devnull, str(path))


def _seatbelt(walls: _Walls, fixed: list[Path], scratch: Path, network: bool) -> str:
    """Each rule overrides those before it."""

    def rule(head: str, form: str, *paths: Path) -> str:
        quoted = (json.dumps(str(path), ensure_ascii=False) for path in paths)
        return f"({head} {' '.join(f'({form} {path})' for path in quoted)})" if paths else ""

    root = walls.root
    rules = [
        "(version 1) (deny default) (allow process-exec process-fork sysctl-read)",
        "(allow signal process-info* (target same-sandbox)) (allow file-read-metadata)",
        '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
        '(allow file-read* (literal "/")) (allow file-write-data (literal "/dev/null"))',
        rule("allow file-read*", "subpath", *_SYSTEM),
        rule("deny file-read-data", "subpath", Path("/System/Volumes/Data"), *walls.hidden_outside),
        rule("allow file-read*", "subpath", *_own_python()),
        rule("allow file-read* file-write*", "subpath", root, scratch),
        rule("deny file-write*", "subpath", *fixed),
        rule("deny file-write-unlink", "literal", root, *walls.pinned),
        rule("deny file-read* file-write*", "subpath", *walls.hidden),
    ]
    if network:
        rules += [
            '(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))',
            '(allow system-socket) (allow mach-lookup (global-name "com.apple.trustd.agent"))',
        ]
    return "\n".join(filter(None, rules))


def _is_system(path: Path) -> bool:
    return any(map(path.is_relative_to, _SYSTEM))


def _is_real_folder(path: Path) -> bool:
    return os.path.realpath(path) == str(path) and os.path.isdir(path)  # noqa: PTH112


@cache
def _own_python() -> list[Path]:
    """The Python that runs Plait, which may well be installed in the user's home."""
    prefixes = dict.fromkeys(map(Path, (sys.base_prefix, os.path.realpath(sys.base_prefix))))
    prefixes[Path(sys.prefix)] = None
    parts = ("bin", "lib", "lib64", "pyvenv.cfg")
    return [prefix / part for prefix in prefixes if not _is_system(prefix) for part in parts]


def _links_to_own_python() -> Iterator[tuple[Path, Path]]:
    """A virtual environment may reach its interpreter through a link in a folder that is hidden."""
    link = Path(sys.executable)
    while link.is_symlink():
        link = Path(os.path.normpath(link.parent / link.readlink()))
        if not is_visible(link):
            yield link, link.resolve()
            return

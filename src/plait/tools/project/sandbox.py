"""The command line that confines a program: bubblewrap on Linux, sandbox-exec on macOS."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from plait.support.errors import PlaitError
from plait.tools.project.protection import Protection

MAX_PROTECTED_PATHS = 2_000

# Not /run, /var or /tmp: their sockets would hand work to services outside.
_LINUX = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix/store /run/current-system"
_MACOS = "/usr /bin /sbin /opt /System /Library /Applications /private/etc /private/var/select /dev"
_SYSTEM = [Path(name) for name in (_MACOS if sys.platform == "darwin" else _LINUX).split()]
_SYSTEM_SECRETS = [
    Path("/etc", name) for name in ("shadow", "shadow-", "gshadow", "ssh", "ssl/private")
]
_NAME_SERVERS = "/etc/resolv.conf"
# Process 1 ignores most signals, so a shell takes that place. When it ends, all the rest do.
_FIRST_PROCESS = ["/bin/sh", "-c", '"$@"; exit $?', "sandbox"]


@cache
def find_sandbox() -> str | None:
    """The sandbox program, if the system has one and lets it work."""
    if sys.platform == "darwin":
        program, trial = "/usr/bin/sandbox-exec", ["-p", "(version 1)(allow default)"]
    else:
        # A folder that is not the system's might be one that commands can write to.
        folders = [each for each in os.get_exec_path() if _is_system(Path(each))]
        program = shutil.which("bwrap", path=os.pathsep.join(folders)) or ""
        trial = _bubblewrap_base(network=False)
    try:
        command = [program, *trial, "/bin/sh", "-c", ":"]
        subprocess.run(command, capture_output=True, check=True, timeout=10, env={})
    except (OSError, subprocess.SubprocessError):
        return None
    return program


def is_visible(path: Path) -> bool:
    """Whether a sandboxed program can read this real path outside its project."""
    return any(map(path.is_relative_to, (*_SYSTEM, *_own_python())))


@contextmanager
def confinement(
    program: str, protection: Protection, *, network: bool
) -> Iterator[tuple[list[str], str]]:
    """What to put before a command, and the scratch folder that it will have."""
    root = protection.project.root
    hidden = [path for path in _hidden(protection) if path.is_relative_to(root) or is_visible(path)]
    hidden = _outermost(hidden)
    guarded = [*protection.read_only, *(path for path in hidden if path.is_relative_to(root))]
    # These cannot be renamed, or what they hold could be swapped with them.
    pinned = {up for path in guarded for up in path.parents if root in up.parents}
    if len(guarded) + len(pinned) > MAX_PROTECTED_PATHS:
        raise PlaitError(
            f"The project has over {MAX_PROTECTED_PATHS:,} key files, git settings and folders "
            "above them to protect. Choose a smaller folder as the project."
        )
    if sys.platform == "darwin":
        with TemporaryDirectory(prefix="plait-", ignore_cleanup_errors=True) as folder:
            scratch = Path(folder).resolve()
            profile = _seatbelt(protection, hidden, pinned, scratch, network)
            yield [program, "-p", profile], str(scratch)
    else:
        yield [program, *_bubblewrap(protection, hidden, pinned, network), *_FIRST_PROCESS], "/tmp"


def _hidden(protection: Protection) -> list[Path]:
    project = protection.project
    private = (project.plait_home, Path.home(), *_SYSTEM_SECRETS)
    existing = [path.resolve() for path in private if os.path.lexists(path) and path != Path("/")]
    return [*protection.hidden, *(p for p in existing if not project.root.is_relative_to(p))]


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


def _bubblewrap(
    protection: Protection, hidden: list[Path], pinned: set[Path], network: bool
) -> list[str]:
    root, words = protection.project.root, _bubblewrap_base(network=network)
    user = Path.home().resolve()
    # A home under a system folder is covered before the project inside it is mounted.
    if _is_system(user) and root.is_relative_to(user):
        words += ["--tmpfs", str(user)]
    for path in _own_python():
        words += ["--ro-bind-try", str(path), str(path)]
    fixed = _outermost(protection.read_only)
    writable = [root, *sorted(path for path in pinned if {path, *path.parents}.isdisjoint(fixed))]
    for option, paths in (("--bind", writable), ("--ro-bind", fixed)):
        words += [word for path in paths for word in (option, str(path), str(path))]
    for path in hidden:
        if path.is_dir():
            words += ["--tmpfs", str(path), "--remount-ro", str(path)]
        else:
            words += ["--ro-bind", os.devnull, str(path)]
    return [*words, "--remount-ro", "/", "--chdir", str(root), "--"]


def _seatbelt(
    protection: Protection, hidden: list[Path], pinned: set[Path], scratch: Path, network: bool
) -> str:
    def rule(head: str, form: str, *paths: Path) -> str:
        quoted = (json.dumps(str(path), ensure_ascii=False) for path in paths)
        return f"({head} {' '.join(f'({form} {path})' for path in quoted)})" if paths else ""

    root = protection.project.root
    rules = [
        "(version 1) (deny default) (allow process-exec process-fork sysctl-read)",
        "(allow signal process-info* (target same-sandbox)) (allow file-read-metadata)",
        '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
        '(allow file-read* (literal "/")) (allow file-write-data (literal "/dev/null"))',
        rule("allow file-read*", "subpath", *_SYSTEM),
        rule("deny file-read-data", "subpath", Path("/System/Volumes/Data")),
        rule("allow file-read*", "subpath", *_own_python()),
        rule("allow file-read* file-write*", "subpath", root, scratch),
        rule("deny file-write*", "subpath", *protection.fixed),
        rule("deny file-write-unlink", "literal", root, *pinned),
        rule("deny file-read* file-write*", "subpath", *hidden),
    ]
    if network:
        rules += [
            '(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))',
            '(allow system-socket) (allow mach-lookup (global-name "com.apple.trustd.agent"))',
        ]
    return "\n".join(filter(None, rules))


def _is_system(path: Path) -> bool:
    return any(map(path.is_relative_to, _SYSTEM))


@cache
def _own_python() -> list[Path]:
    """The Python that runs Plait, which may well be installed in the user's home."""
    prefixes = dict.fromkeys(map(Path, (sys.base_prefix, os.path.realpath(sys.base_prefix))))
    prefixes[Path(sys.prefix)] = None
    parts = ("bin", "lib", "lib64", "pyvenv.cfg")
    return [prefix / part for prefix in prefixes if not _is_system(prefix) for part in parts]

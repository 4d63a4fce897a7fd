"""The built pages, and the headers that they are sent with."""

from pathlib import Path

FRONT_END = Path(__file__).with_name("static")

# Styles may be inline because the editor and the menus write theirs at run time.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
PAGE_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
FOR_EVER = b"max-age=31536000, immutable"
"""How long a browser may keep what is under `/assets/`, whose names hold their hashes."""

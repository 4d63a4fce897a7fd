"""The server behind the canvas."""

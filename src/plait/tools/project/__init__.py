"""What the tools that work on a project share: its paths, its protected parts, the sandbox."""

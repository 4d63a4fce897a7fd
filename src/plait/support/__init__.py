"""Plumbing that every layer shares: errors, the home folder, YAML, secrets, lifetimes."""

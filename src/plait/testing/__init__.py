"""Runs kept as offline tests, and cases evaluated against real models."""

"""Plait over HTTP."""

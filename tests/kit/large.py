"""Skips, by name, the tests that download and run a model of gigabytes."""

import os

import pytest


def needs_large_model():
    if os.environ.get("PLAIT_TEST_LARGE") != "1":
        pytest.skip("needs a large model: set PLAIT_TEST_LARGE=1")

"""Benchmarks of Plait beside other agent runtimes. Run them with `make bench`."""

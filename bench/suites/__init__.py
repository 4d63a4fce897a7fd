"""Each module here is a suite: it has one `measure(bench)`, which yields tables."""

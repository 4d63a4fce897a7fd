"""Programs that are timed, each in its own process. Each prints its figures as JSON."""

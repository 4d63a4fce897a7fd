"""Changes to a flow, as small operations on its data."""

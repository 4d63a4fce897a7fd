"""The node types that start, arrange, shape and watch a flow."""

"""The agent: the only node that calls a chat model."""

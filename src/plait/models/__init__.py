"""Language models: neutral messages, the protocols that carry them, and the user's settings."""

from plait.models.model import Model, ModelError
from plait.models.names import default_model_name, open_model

__all__ = ["Model", "ModelError", "default_model_name", "open_model"]

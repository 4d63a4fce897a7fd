"""The providers that Plait knows by name, and how each departs from its protocol."""

import os
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from msgspec import Struct

from plait.models.settings import Api, StructuredOutput
from plait.support.credentials import has_credential


class Provider(Struct, frozen=True, kw_only=True):
    name: str
    label: str
    base_url: str
    api: Api = "openai-chat"
    key_variables: tuple[str, ...] = ()
    default_model: str | None = None
    price_list: str | None = None
    """Its id in genai-prices."""
    url_variable: str | None = None
    """The variable that points it at another address."""
    structured_output: StructuredOutput = "without_tools"

    # The rest are dialects of openai-chat.
    cap_field: str = "max_tokens"
    asks_for_usage: bool = True
    effort_field: Literal["reasoning_effort", "reasoning", "thinking"] = "reasoning_effort"
    call_id: str = r".+"
    """Ids that do not match are replaced."""
    requires_reasoning: bool = False
    """Every earlier turn must have `reasoning_content`, even another model's."""
    pdf_part: Literal["file", "document_url"] = "file"

    def key_reference(self) -> str | None:
        """Where its key is: its usual variable, or a credential of its name."""
        for variable in self.key_variables:
            if os.environ.get(variable, "").strip():
                return f"env:{variable}"
        return f"credential:{self.name}" if has_credential(self.name) else None

    def address(self) -> str:
        chosen = os.environ.get(self.url_variable, "").strip() if self.url_variable else ""
        if chosen and self.name == "ollama":
            # Ollama's variable names a host, with or without a scheme and a port.
            if "://" not in chosen:
                chosen = f"http://{chosen}" if ":" in chosen else f"http://{chosen}:11434"
            return f"{chosen.rstrip('/').removesuffix('/v1')}/v1"
        return chosen or self.base_url


UNKNOWN = Provider(name="", label="", base_url="")
RELAY = "relay"
"""The name of the provider that `plait login` adds."""

PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider(
            name="openai",
            label="OpenAI",
            base_url="https://api.openai.com/v1",
            api="openai-responses",
            key_variables=("OPENAI_API_KEY",),
            default_model="gpt-6.1-terra",
            url_variable="OPENAI_BASE_URL",
            price_list="openai",
            cap_field="max_completion_tokens",
            structured_output="always",
            call_id=r".{1,40}",
        ),
        Provider(
            name="anthropic",
            label="Anthropic",
            base_url="https://api.anthropic.com",
            api="anthropic",
            key_variables=("ANTHROPIC_API_KEY",),
            default_model="claude-sonnet-5-6",
            url_variable="ANTHROPIC_BASE_URL",
            structured_output="always",
            price_list="anthropic",
        ),
        Provider(
            name="google",
            label="Google",
            base_url="https://generativelanguage.googleapis.com",
            api="gemini",
            key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
            default_model="gemini-flash-latest",
            url_variable="GOOGLE_GEMINI_BASE_URL",
            price_list="google",
        ),
        Provider(
            name="openrouter",
            label="OpenRouter",
            base_url="https://openrouter.ai/api/v1",
            key_variables=("OPENROUTER_API_KEY",),
            default_model="openai/gpt-6.1-terra",
            url_variable="OPENROUTER_BASE_URL",
            price_list="openrouter",
            cap_field="max_completion_tokens",
            effort_field="reasoning",
        ),
        Provider(
            name="groq",
            label="Groq",
            base_url="https://api.groq.com/openai/v1",
            key_variables=("GROQ_API_KEY",),
            default_model="openai/gpt-oss-120b",
            price_list="groq",
            cap_field="max_completion_tokens",
            structured_output="never",
        ),
        Provider(
            name="deepseek",
            label="DeepSeek",
            base_url="https://api.deepseek.com",
            key_variables=("DEEPSEEK_API_KEY",),
            default_model="deepseek-flash",
            price_list="deepseek",
            effort_field="thinking",
            structured_output="never",
            requires_reasoning=True,
        ),
        Provider(
            name="mistral",
            label="Mistral",
            base_url="https://api.mistral.ai/v1",
            key_variables=("MISTRAL_API_KEY",),
            default_model="mistral-medium-latest",
            price_list="mistral",
            asks_for_usage=False,
            pdf_part="document_url",
            call_id=r"[a-zA-Z0-9]{9}",
        ),
        Provider(
            name="xai",
            label="xAI",
            base_url="https://api.x.ai/v1",
            key_variables=("XAI_API_KEY",),
            default_model="grok-4.7",
            price_list="x-ai",
        ),
        Provider(
            name="ollama",
            label="Ollama",
            base_url="http://127.0.0.1:11434/v1",
            url_variable="OLLAMA_HOST",
        ),
    )
}

_BY_ADDRESS = {urlsplit(provider.base_url).netloc: provider for provider in PROVIDERS.values()}


def provider_at(base_url: str) -> Provider:
    """Whose server this is, so that a custom entry gets the same care as `provider/model`."""
    return _BY_ADDRESS.get(urlsplit(base_url).netloc.lower(), UNKNOWN)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

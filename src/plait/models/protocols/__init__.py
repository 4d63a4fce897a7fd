"""Wire protocols. Each is a request encoder and a stream decoder, and neither does any I/O."""

from importlib import import_module

from plait.models.protocols.decoder import Decoder
from plait.models.protocols.encoder import Encoder
from plait.models.settings import Api


def load_protocol(api: Api) -> tuple[type[Encoder], type[Decoder]]:
    package = f"{__name__}.{api.replace('-', '_')}"
    return (
        import_module(f"{package}.request").RequestEncoder,
        import_module(f"{package}.stream").StreamDecoder,
    )

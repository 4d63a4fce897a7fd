"""YAML 1.2 files that people write: reading with line numbers, checking against types, writing."""

from plait.support.yaml.conform import conform
from plait.support.yaml.document import MAX_BYTES, Document, Key, read_text
from plait.support.yaml.dump import dump
from plait.support.yaml.parse import parse

__all__ = ["MAX_BYTES", "Document", "Key", "conform", "dump", "parse", "read_text"]

"""Writes data as YAML that people can read and that `parse` reads back unchanged."""

from typing import Any

import yaml

from plait.support.yaml.scalars import needs_quotes

_LONGEST_INLINE_LIST = 60


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = None
        if any(line_break in text for line_break in "\x85\u2028\u2029"):
            style = '"'
        elif "\n" in text:
            style = "|"
        elif needs_quotes(text):
            style = "'"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def represent_items(self, items: list[Any]) -> yaml.SequenceNode:
        words = [str(item) for item in items if not isinstance(item, dict | list)]
        inline = len(words) == len(items) and not any(" " in w or "\n" in w for w in words)
        inline = inline and sum(map(len, words)) <= _LONGEST_INLINE_LIST
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=inline)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(list, _Dumper.represent_items)


def dump(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1_000_000)

"""Verdicts as JUnit XML, which CI systems read."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from plait.testing.verdict import Verdict

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(verdicts: Sequence[Verdict]) -> bytes:
    totals = {
        "tests": str(len(verdicts)),
        "failures": str(sum(bool(each.faults) and not each.damaged for each in verdicts)),
        "errors": str(sum(each.damaged for each in verdicts)),
        "time": f"{sum(each.seconds for each in verdicts):.3f}",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, name="plait", skipped="0")
    for verdict in verdicts:
        file, name = _legal(verdict.file), _legal(verdict.name)
        case = SubElement(suite, "testcase", classname=file, name=name, file=file)
        case.set("time", f"{verdict.seconds:.3f}")
        if text := _legal("\n".join(verdict.faults)):
            tag = "error" if verdict.damaged else "failure"
            SubElement(case, tag, message=text.partition("\n")[0]).text = text
    indent(root)
    content: bytes = tostring(root, "utf-8", xml_declaration=True)
    return content + b"\n"


def _legal(text: str) -> str:
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text)

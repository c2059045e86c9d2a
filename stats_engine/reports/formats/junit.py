"""JUnit XML, for a CI system's page of tests: one test case for each metric of a gate."""

from xml.etree import ElementTree

from stats_engine.reports.contents import document_of
from stats_engine.reports.formats.text import as_text
from stats_engine.reports.wording import printable
from stats_engine.results.gate import GateResult


def as_junit(result: GateResult) -> str:
    """An inconclusive metric is a failure of its own type: CI systems show a skip as green."""
    failures = sum(metric.decision != "pass" for metric in result.metrics)
    counts = {"tests": len(result.metrics), "failures": failures, "errors": 0, "skipped": 0}
    root = ElementTree.Element("testsuites", name="leanpick")
    root.attrib |= {name: str(counts[name]) for name in ("tests", "failures", "errors")}
    suite = _add(root, "testsuite", name="leanpick gate", time=0, **counts)
    properties = _add(suite, "properties")
    figures = {
        "decision": result.verdict.decision,
        "baseline": result.baseline,
        "candidate": result.candidate,
    }
    for name, value in figures.items():
        _add(properties, "property", name=name, value=value)
    for metric in result.metrics:
        name = f"{metric.name}: {result.candidate} may replace {result.baseline}"
        case = _add(suite, "testcase", classname="leanpick.gate", name=name, time=0)
        if metric.decision == "pass":
            detail = _add(case, "system-out")
        else:
            detail = _add(case, "failure", type=metric.decision, message=metric.summary)
        detail.text = printable(metric.summary)
    _add(suite, "system-out").text = as_text(document_of(result))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
    # XML can't hold most control characters, even escaped.
    texts = {name: printable(str(value)) for name, value in attributes.items()}
    return ElementTree.SubElement(parent, tag, texts)

"""One self-contained HTML page about a run, made from its folder alone."""

from planproof.report.page import write_report

__all__ = ["write_report"]

"""Documents: files into formulas (`formats`), then a verdict on each relation (`judge`)."""

from derivations.documents.finding import Finding
from derivations.documents.report import Report
from derivations.documents.run import check

__all__ = ["Finding", "Report", "check"]

"""Findings in the editor's terms: diagnostics, hovers and quick fixes."""

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from derivations.documents import Finding
from derivations.documents.fixing import change_of, given_comment
from derivations.documents.formats.rewriting import Change
from derivations.documents.source import Place, Problem
from derivations.reports.escaping import one_line
from derivations.server.checker import Checked

_Severity = lsp.DiagnosticSeverity


class Answers:
    def __init__(self, checked: Checked, codec: PositionCodec) -> None:
        self.checked, self.source, self.codec = checked, checked.draft.source, codec

    def diagnostics(self) -> list[lsp.Diagnostic]:
        found = [*map(self._diagnostic, self.checked.findings)]
        return [*filter(None, found), *map(self._problem, self.checked.problems)]

    def hover(self, position: lsp.Position) -> lsp.Hover | None:
        """The step under the cursor, or the one whose left side that is."""
        point = position.line, position.character
        for finding in self.checked.findings:
            if finding.place.end_line <= position.line:
                continue
            start, span = self._range(finding.formula.place()).start, self._range(finding.place)
            if (start.line, start.character) <= point < (span.end.line, span.end.character):
                lines = [f"{finding.label}: {finding.message}", *finding.details, *finding.readings]
                text = "\n".join(map(one_line, lines))
                return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text))
        return None

    def quick_fixes(self, selection: lsp.Range) -> list[lsp.CodeAction]:
        actions = []
        for finding in self.checked.findings:
            if (
                finding.place.line - 1 > selection.end.line
                or finding.place.end_line <= selection.start.line
            ):
                continue
            if change := change_of(finding):
                title = f"Replace with {finding.fix} (proved)"
                actions.append(self._action(title, finding, change, not finding.has_rival))
            if change := given_comment(finding, self.checked.markup):
                actions.append(self._action(f"State that {finding.needed_given}", finding, change))
        return actions

    def _action(
        self, title: str, finding: Finding, change: Change, is_preferred: bool = False
    ) -> lsp.CodeAction:
        start, end = (self.source.place(at, at) for at in (change.start, change.end))
        span = lsp.Range(*(self._position(place.line, place.column) for place in (start, end)))
        return lsp.CodeAction(
            " ".join(one_line(title).split()),
            lsp.CodeActionKind.QuickFix,
            diagnostics=[*filter(None, [self._diagnostic(finding)])],
            is_preferred=is_preferred,
            edit=lsp.WorkspaceEdit({self.checked.draft.uri: [lsp.TextEdit(span, change.text)]}),
        )

    def _diagnostic(self, finding: Finding) -> lsp.Diagnostic | None:
        if finding.is_notable:
            code, severity = (
                finding.label,
                _Severity.Error if finding.is_alarm else _Severity.Warning,
            )
        elif finding.doubt is not None or finding.unread:
            code, severity = "unread" if finding.unread else "doubt", _Severity.Hint
        else:
            return None
        lines = [*(finding.unread or [finding.message]), *finding.details]
        message = "\n".join(map(one_line, lines))
        return lsp.Diagnostic(
            self._range(finding.place), message, severity, str(code), source="derivations"
        )

    def _problem(self, problem: Problem) -> lsp.Diagnostic:
        is_own = problem.path == self.source.path and not problem.cell
        line = (is_own and problem.line) or 1
        end = self._position(line, len(self.source.line(line)) + 1)
        message = one_line(problem.message if is_own else problem)
        severity = _Severity.Error if problem.refused else _Severity.Warning
        return lsp.Diagnostic(
            lsp.Range(self._position(line, 1), end), message, severity, source="derivations"
        )

    def _range(self, place: Place) -> lsp.Range:
        end = self._position(place.end_line, place.end_column)
        return lsp.Range(self._position(place.line, place.column), end)

    def _position(self, line: int, column: int) -> lsp.Position:
        before = self.source.line(line)[: column - 1]
        return lsp.Position(line - 1, self.codec.client_num_units(before))

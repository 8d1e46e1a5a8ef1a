r"""A ratio or a difference of two things that are spelt alike, where two different ones are meant.

Authors write a/a and a − a on the way to 1 and 0, so the chain must stop there or be a definition.
And something must call for a pair: a neighbour that compares two cases, or a sum of squares.

    \log \frac{p_1}{p_2} = \log p_1 - \log p_1        should end in        \log p_2
"""

from collections.abc import Iterator, Sequence

from derivations.documents import forms
from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.glyphs import glyphs_of, indices_in
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import is_mark


def check(expression: Expression) -> Iterator[Slip]:
    before, after = expression.before, expression.after
    if expression.sign not in ("=", "") or (after and not _is_named(expression)):
        return
    for node, noun, first, second in _pairs(expression):
        if first != second or not any(g.level or g.kind == "digit" for g in glyphs_of(*first)):
            continue
        if after:
            is_slip = node is expression.node and _compares_cases(after)
        elif before and _compares_cases(before):
            is_slip = not _is_among_terms(node, expression) and _has_case(first)
        else:
            is_slip = not (before and before.before) and _is_summed_square(node, expression)
        if is_slip:
            yield Slip(
                node.span, f"both halves of the {noun} {expression.quote(node)} are the same"
            )


def _is_named(expression: Expression) -> bool:
    left = expression.before
    return bool(left and not left.before and forms.is_atom(left.node))


def _pairs(
    expression: Expression,
) -> Iterator[tuple[s.Syntax, str, Sequence[s.Syntax], Sequence[s.Syntax]]]:
    for node in expression.nodes:
        if isinstance(node, s.Terms):
            if isinstance(last := node.terms[1], s.Signed) and (last.sign, len(node.terms)) == (
                "-",
                2,
            ):
                yield node, "difference", node.terms[:1], (last.body,)
        elif isinstance(node, s.Command):
            if node.name == r"\frac":
                yield node, "ratio", node.arguments[:1], node.arguments[1:]
        elif isinstance(node, s.Product) and is_mark(
            node.factors[half := len(node.factors) // 2], "/"
        ):
            yield node, "ratio", node.factors[:half], node.factors[half + 1 :]


def _compares_cases(expression: Expression) -> bool:
    """Whether it has a pair whose halves differ in some digits, and in nothing else."""
    for _, _, first, second in _pairs(expression):
        above, below = glyphs_of(*first), glyphs_of(*second)
        if len(above) == len(below) and above != below and _has_case(first):
            pairs = zip(above, below, strict=True)
            if all(a == b or a.kind == b.kind == "digit" for a, b in pairs):
                return True
    return False


def _has_case(nodes: Sequence[s.Syntax]) -> bool:
    """Whether a number tells a case in them: x_1, or P(Z = 1)."""
    for part in (part for node in nodes for part in s.walk(node)):
        match part:
            case s.Script(sub=s.Number()) | s.Chain(sides=(_, s.Number())):
                return True
    return False


def _is_among_terms(node: s.Syntax, expression: Expression) -> bool:
    """Then it is likely to be a term that has just been split off."""
    sums = (other for other in expression.nodes if isinstance(other, s.Terms) and other is not node)
    return any(part is node for other in sums for part in s.walk(other))


def _is_summed_square(node: s.Syntax, expression: Expression) -> bool:
    for binder in expression.binders:
        match binder.body:
            case (s.Script(base=s.Bracket(body=body), sup=s.Number()),) | (
                s.Bracket(kind="|", body=body),
            ):
                if body is node and binder.letter in indices_in(node):
                    return True
    return False

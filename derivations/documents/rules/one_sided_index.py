r"""The variable of a sum or a limit that is free on the other side of an equation.

The side that binds it does not depend on it, so the other side cannot. Either a `\sum` or a `\lim`
was lost, or the sum has captured an index that was already in use. Inside a call it may stand for
any of the terms, as in n E[X_i], and that is left alone.

    \lim_{h \to 0} \frac{2xh + h^2}{h} = 2x + h       should end in       \lim_{h \to 0} (2x + h)
    \frac{\partial L}{\partial w_j} = \sum_j 2 w_j    should end in       2 w_j
"""

from collections.abc import Iterator

from derivations.documents import forms
from derivations.documents.rules.binders import Binder
from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.glyphs import glyphs_of, indices_in, letters_in
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import base_of
from derivations.latex.patterns import factors_of
from derivations.latex.symbols.priors import Usually


def check(expression: Expression) -> Iterator[Slip]:
    left, right = expression.before, expression
    if not left or right.sign != "=" or not (left.binders or right.binders):
        return
    for binding, other, here, there in (
        (left, right, "left", "right"),
        (right, left, "right", "left"),
    ):
        binder = _outermost(binding)
        if not binder or not (letter := binder.letter) or letter not in other.free:
            continue
        if letter in letters_in(*binder.before) or any(not b.letter for b in other.binders):
            continue
        if binder.noun == "limit":
            is_slip = _lacks_limit(other, letter)
        elif binding is left:
            is_slip = _lacks_sum(other, binder, letter)
        else:
            is_slip = _is_captured(other, binder, letter)
        if is_slip:
            message = (
                f"the {binder.noun} on the {here} binds {letter}, but it is free on the {there}"
            )
            yield Slip(right.node.span, message)


def _outermost(expression: Expression) -> Binder | None:
    """The binder that covers a whole side, but for a coefficient."""
    node = expression.node
    factors = factors_of(node.body if isinstance(node, s.Signed) else node)
    first = next(iter(expression.binders), None)
    return first if first and any(factor is first.operator for factor in factors) else None


def _lacks_limit(side: Expression, letter: str) -> bool:
    if side.marks & {"lim", r"\int"} or forms.is_atom(side.node) or forms.differentiates(side.node):
        return False
    return any(isinstance(part, s.Letter) and part.text == letter for part in _operands(side.node))


def _lacks_sum(side: Expression, binder: Binder, letter: str) -> bool:
    """The side has all that the term had, but not the same glyphs, as by Einstein's convention."""
    if letter not in indices_in(*binder.body) or binder.has_inner_sum or r"\dots" in side.marks:
        return False
    if not letters_in(*binder.body) <= side.letters or forms.differentiates(side.node):
        return False
    if not side.letters <= letters_in(*binder.before, *binder.body):
        return False  # One term may have been split off a remainder.
    is_copy = sorted(glyphs_of(side.node)) == sorted(glyphs_of(*binder.before, *binder.body))
    if is_copy or any(letter in o.free for o in side.others):
        return False
    plain = (part for part in _operands(side.node) if isinstance(part, s.Script))
    return letter in indices_in(*(part for part in plain if not _is_accented(part)))


def _is_accented(script: s.Script) -> bool:
    return not isinstance(script.base, s.Letter) or "bar" in script.base.accents


def _is_captured(side: Expression, binder: Binder, letter: str) -> bool:
    """The side is a derivative by one entry, and the sum runs over that entry's index."""
    match side.node:
        case s.Command(name=r"\frac", arguments=(_, s.Product(factors=(_, s.Script() as entry)))):
            is_index = letter in indices_in(entry) & indices_in(*binder.body)
            # The h of W_h may be a label.
            is_entry = letter in Usually.ENTRY or any(entry in s.walk(f) for f in binder.body)
            return is_index and is_entry and forms.differentiates(side.node)
    return False


def _operands(node: s.Syntax) -> Iterator[s.Syntax]:
    """The parts that arithmetic joins. What follows a name may be its argument, and is left out."""
    yield node
    match node:
        case s.Terms() | s.Signed() | s.Command(name=r"\frac" | r"\sqrt") | s.Bracket(kind="("):
            parts = s.parts(node)
        case s.Script(base=base, sub=None):
            parts = (base,)
        case s.Product(factors=factors):
            names = (isinstance(base_of(f), (s.Letter, s.Word)) for f in factors)
            after = zip(factors, (False, *names), strict=False)
            parts = tuple(
                f for f, named in after if not (named and isinstance(base_of(f), s.Bracket))
            )
        case _:
            parts = ()
    for part in parts:
        yield from _operands(part)

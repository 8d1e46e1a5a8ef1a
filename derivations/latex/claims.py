"""One claim and its givens, typed as LaTeX. The world is closed: only what is given holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from derivations.latex.errors import LatexError
from derivations.latex.parsing.layout import parse
from derivations.latex.patterns import items_of
from derivations.latex.reading.propositions import QUALITIES
from derivations.latex.reading.readings import Reading, best_term, readings
from derivations.latex.symbols.given import classify, quality
from derivations.latex.symbols.scope import Declaration, Fact, Given, Naming, Scope
from derivations.latex.symbols.uses import names_in
from derivations.latex.syntax import (
    Chain,
    Formula,
    Sign,
    Span,
    Statement,
    Syntax,
    Unreadable,
    relate,
)
from derivations.terms import And, Claim, Term

_DOLLARS = re.compile(r"^(\s*)(\$\$?|\\\[|\\\()(.*?)(\$\$?|\\\]|\\\))(\s*)$", re.DOTALL)
_QUALITY = "|".join(words.replace(" ", "[ -]?").replace("semi", "semi-?") for words in QUALITIES)
_IN_WORDS = re.compile(
    rf"(?P<subject>.+?)[\s\\]*(?:\\text\w*\{{|\s)\s*(?:(?:is|are|has|have) )?"
    rf"(?P<words>(?:(?:{_QUALITY})(?:,| and| |))+)\s*\}}?\s*"
)


@lru_cache(maxsize=256)
def _parse(text: str) -> Formula:
    """Parse what a user typed, with or without dollars around it. Any bad side is an error."""
    blanked = _DOLLARS.sub(lambda m: " " * m.start(3) + m[3], text)
    formula = parse(blanked)
    for statement in formula.statements:
        for side in statement.chain.sides:
            if isinstance(side, Unreadable):
                raise LatexError(side.reason, side.at, text)
    if not formula.statements:
        raise LatexError("there is no formula here", Span(0, len(text)), text)
    return formula


def read_given(given: Sequence[str], about: Sequence[str] = ()) -> Scope:
    r"""The scope of some givens. `about` are the formulas that will be read in it.

    >>> scope = read_given([r"x \in \mathbb{R}^n", "y = 2x", "n > 1"])
    >>> list(scope.shapes), list(scope.definitions), len(scope.facts)
    (['x'], ['y'], 1)
    """
    scope = Scope()
    worded = {text: _IN_WORDS.fullmatch(text) for text in given}
    formulas = {text: _parse(m["subject"] if m else text) for text, m in worded.items()}
    for formula in (*formulas.values(), *map(_parse, about)):
        scope.observe(formula)
    # Shapes come first, as they tell an entry from a name.
    for text in sorted(formulas, key=lambda text: not _declares(formulas[text])):
        for statement in formulas[text].statements:
            for found in _givens(scope, statement, text, worded[text]):
                _add(scope, found, text)
    return scope


def _declares(formula: Formula) -> bool:
    return any(sign.kind in ("in", "sim") for s in formula.statements for sign in s.chain.signs)


def _givens(
    scope: Scope, statement: Statement, text: str, worded: re.Match[str] | None
) -> list[Given]:
    chain = statement.chain
    if statement.connective:
        raise LatexError("a given cannot be an implication", statement.connective.span, text)
    found = classify(chain, scope, statement.qualifiers)
    if worded is not None:
        said = re.sub("[ -]", "", worded["words"])
        words = [w for w in QUALITIES if re.search(f"(?<!skew){re.sub('[ -]', '', w)}", said)]
        return found + [quality(item, w) for item in items_of(chain.sides[0]) for w in words]
    if not chain.signs:
        raise LatexError("a given must be a relation, such as x > 0", chain.span, text)
    return found


def _add(scope: Scope, given: Given, text: str) -> None:
    """All givens hold, so a second definition of a symbol, or a circular one, is an equation."""
    if isinstance(given, Declaration) and given.key in scope.shapes:
        earlier = scope.shapes[given.key]
        if not given.sizes:
            return
        if earlier.sizes and earlier.sizes != given.sizes:
            raise LatexError(f"{given.name} is given two shapes", Span(0, len(text)), text)
    if isinstance(given, Naming) and (given.key in scope.definitions or _is_circular(scope, given)):
        given = Fact(relate(given.left, Sign(given.left.span, "="), given.body))
    if isinstance(given, Declaration):
        given = replace(given, source=" ".join(text.split()))
    scope.add(replace(given, text=text) if isinstance(given, Fact | Naming) else given)


def _is_circular(scope: Scope, naming: Naming) -> bool:
    if not scope.definitions:
        return False
    reached: set[str] = set()
    pending = [naming.body]
    while pending:
        names = names_in(pending.pop(), scope)
        found = [n for k, n in scope.definitions.items() if n.name in names and k not in reached]
        found = [other for other in found if other.name != naming.name]
        if reached and naming.name in names and naming.key == naming.name:
            return True
        reached.update(other.key for other in found)
        pending += [other.body for other in found]
    return False


def read_claim(claim: str, given: Sequence[str] = ()) -> list[Claim]:
    r"""The natural readings of a claim, best first.

    It raises `ShapeError` if every reading is ill-formed, `LatexError` if the text cannot be read,
    and `Unsupported` if its meaning is out of reach.

    >>> from derivations.terms import to_text
    >>> (reading,) = read_claim(r"(AB)^T = B^T A^T", [r"A, B \in \mathbb{R}^{n \times n}"])
    >>> reading.statement.left.shape
    ('n', 'n')
    """
    scope = read_given(given, [claim])
    groups: list[list[Chain]] = [[]]
    arrows: list[str] = []
    for statement in _parse(claim).statements:
        if not statement.chain.signs:
            reason = "a claim must be a relation, such as a = b"
            raise LatexError(reason, statement.chain.span, claim)
        if statement.connective and groups[-1]:
            arrows.append(statement.connective.kind)
            groups.append([])
        conditions = list(statement.qualifiers)
        if statement.lead.lower() in ("if", "where", "when", "with", "given") and groups[-1]:
            conditions.append(statement.chain)
        elif statement.lead.lower() == "or":
            raise LatexError("a claim with alternatives is not understood", statement.span, claim)
        else:
            groups[-1].append(statement.chain)
        for condition in conditions:
            for found in classify(condition, scope):
                _add(scope, found, claim)
    if not arrows:
        return [reading.claim for reading in readings(groups[0], scope, text=claim)]
    steps = [
        [r.claim for r in _implication(before, arrow, after, scope, claim)]
        for before, arrow, after in zip(groups, arrows, groups[1:], strict=False)
    ]
    return steps[0] if len(steps) == 1 else [_together([step[0] for step in steps])]


def _implication(
    before: list[Chain], arrow: str, after: list[Chain], scope: Scope, text: str
) -> Iterator[Reading]:
    if arrow == "implied":
        before, after = after, before
    return readings(
        after, scope, before, connective="iff" if arrow == "iff" else "implies", text=text
    )


def _together(claims: list[Claim]) -> Claim:
    facts = dict.fromkeys(fact for claim in claims for fact in claim.facts)
    definitions = dict.fromkeys(each for claim in claims for each in claim.definitions)
    return Claim(And(tuple(claim.statement for claim in claims)), tuple(facts), tuple(definitions))


def read_term(expression: str | Syntax, scope: Scope) -> Term:
    r"""The best reading of one expression. `read_problem` also gives its facts and definitions.

    >>> read_term(r"X^T X", read_given([r"X \in \mathbb{R}^{n \times d}"])).shape
    ('d', 'd')
    """
    return read_problem(expression, scope)[0]


def read_problem(expression: str | Syntax, scope: Scope) -> tuple[Term, Claim]:
    """An expression's term, and a claim whose `facts` and `definitions` go with it."""
    if not isinstance(expression, str):
        return best_term(expression, scope)
    first, *others = _parse(expression).statements
    if others or first.chain.signs:
        raise LatexError("one expression is expected", Span(0, len(expression)), expression)
    return best_term(first.chain.sides[0], scope, expression)

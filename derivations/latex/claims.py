"""One claim and its givens, typed as LaTeX: a very short document, in which every given holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from derivations.latex.errors import LatexError
from derivations.latex.parsing.layout import parse
from derivations.latex.patterns import items_of, one_of
from derivations.latex.reading.context import Context
from derivations.latex.reading.propositions import QUALITIES, all_of, read_condition
from derivations.latex.reading.readings import (
    Reading,
    read_expression,
    read_implication,
    readings_of,
)
from derivations.latex.symbols.chance import said_in_words
from derivations.latex.symbols.decompositions import NAMES, decomposition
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
from derivations.terms import Claim, Prop, Relation, Term

_DOLLARS = re.compile(r"^(\s*)(\$\$?|\\\[|\\\()(.*?)(\$\$?|\\\]|\\\))(\s*)$", re.DOTALL)
_QUALITY = "|".join(words.replace(" ", "[ -]?").replace("semi", "semi-?") for words in QUALITIES)
_IN_WORDS = re.compile(
    rf"(?P<subject>.+?)[\s\\]*(?:\\text\w*\{{|\s)\s*(?:(?:is|are|has|have) )?"
    rf"(?P<words>(?:(?:{_QUALITY})(?:,| and| |))+|(?:an? |the |its )?(?:{NAMES}))\s*\}}?\s*"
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
    said = {text: parts for text in given if (parts := said_in_words(text))}
    for text, parts in said.items():
        for subjects, words in parts:
            subject = _parse(subjects).statements[0].chain.sides[0]
            scope.add(replace(quality(subject, words), text=text))
    worded = {text: _IN_WORDS.fullmatch(text) for text in given if text not in said}
    formulas = {text: _parse(m["subject"] if m else text) for text, m in worded.items()}
    scope.observe(*formulas.values(), *map(_parse, about))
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
    if worded is not None and (factors := decomposition(worded["words"], chain)):
        return [*found, *factors]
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
        given = replace(given, source=" ".join(text.split()), is_typed=True)
    scope.add(replace(given, text=text) if isinstance(given, (Fact, Naming)) else given)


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
    r"""What a claim means, in each convention that its author may follow.

    It raises `ShapeError` if every reading is ill-formed, `LatexError` if the text cannot be read,
    and `Unsupported` if its meaning is out of reach.

    >>> from derivations.terms import to_text
    >>> (reading,) = read_claim(r"(AB)^T = B^T A^T", [r"A, B \in \mathbb{R}^{n \times n}"])
    >>> reading.statement.left.shape
    ('n', 'n')
    """
    return [reading.claim for reading in claim_readings(claim, given, only_meant=True)]


def claim_readings(
    claim: str, given: Sequence[str] = (), *, only_meant: bool = False
) -> Iterator[Reading]:
    """All the natural readings of a claim, the less likely ones too."""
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
            if not (groups[-1] and (both := one_of([groups[-1].pop(), statement.chain]))):
                raise LatexError("these alternatives are not understood", statement.span, claim)
            groups[-1].append(both)
        else:
            groups[-1].append(statement.chain)
        for condition in conditions:
            for found in classify(condition, scope):
                _add(scope, found, claim)

    def read(ctx: Context) -> Prop:
        ctx.head = groups[0][0].sides[0]
        steps = zip(groups, arrows, groups[1:], strict=False)
        found = [read_implication(ctx, *step) for step in steps]
        return all_of(found or [read_condition(ctx, chain) for chain in groups[0]])

    return readings_of(
        read,
        scope,
        tuple(chain for group in groups for chain in group),
        text=claim,
        only_meant=only_meant,
    )


def read_term(expression: str | Syntax, scope: Scope) -> Term:
    r"""The best reading of one expression. `read_problem` also gives its facts and definitions.

    >>> read_term(r"X^T X", read_given([r"X \in \mathbb{R}^{n \times d}"])).shape
    ('d', 'd')
    """
    return read_problem(expression, scope)[0]


def read_problem(expression: str | Syntax, scope: Scope) -> tuple[Term, Claim]:
    """An expression's term, and a claim whose `facts` and `definitions` go with it."""
    claim = problem_reading(expression, scope).claim
    assert isinstance(claim.statement, Relation)
    return claim.statement.left, claim


def problem_reading(expression: str | Syntax, scope: Scope) -> Reading:
    """The best reading of an expression, as the claim that it equals itself."""
    if not isinstance(expression, str):
        return read_expression(expression, scope)
    first, *others = _parse(expression).statements
    if others or first.chain.signs:
        raise LatexError("one expression is expected", Span(0, len(expression)), expression)
    return read_expression(first.chain.sides[0], scope, expression)

"""What the prose says of a line's symbols, as the shapes and facts that a formula would state."""

from collections.abc import Iterator
from dataclasses import replace

from derivations import latex
from derivations.documents.prose import properties
from derivations.documents.prose.narrative import Line, Trait
from derivations.latex import Declaration, Dependence, Given, Scope
from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import unraised
from derivations.latex.patterns import factors_of, is_transpose, items_of
from derivations.latex.symbols.given import members_of, split_space
from derivations.latex.symbols.names import mention
from derivations.latex.symbols.priors import Usually

_JOINT = {
    properties.INDEPENDENT,
    properties.INDEPENDENT_GIVEN,
    properties.IID,
    "smooth",
    "strongly convex",
    "Lipschitz",
}
_SHAPES = properties.MATRIX, properties.VECTOR, properties.ROW


def givens_of(text: str, scope: Scope) -> list[Given]:
    statements = latex.parse(text).statements
    return [said for each in statements for said in latex.classify(each.chain, scope)]


def described(trait: Trait, line: Line, scope: Scope) -> Iterator[Given]:
    says = trait.says
    if says in _JOINT:
        yield _jointly(trait, line)
        return
    for subject in members_of(line.chain.sides[0]) if says != properties.SAMPLE_COVARIANCE else ():
        if says in (properties.COLUMN_OF, properties.ROW_OF):
            yield from givens_of(_slice(subject, trait, scope), scope)
            continue
        if not (name := latex.name_of(subject, scope)):
            continue
        symbol, *others = map(latex.to_source, (subject, *trait.others))
        if says == properties.CONSTANT:
            yield Dependence(name, ())
        elif says == properties.SIGMOID:
            if (function := latex.to_source(factors_of(subject)[0])) in Usually.VARIABLE:
                continue  # "the input of the sigmoid function, z"
            yield from givens_of(rf"{function}(t) = \frac{{1}}{{1 + e^{{-t}}}}", scope)
        elif says == properties.CENTRED:
            yield from givens_of(_centred(subject, line, scope), scope)
        elif "#" in says:
            if "#_j" in says and s.Letter(subject.span, "j") in s.walk(subject):
                says = says.replace("_j", "_k")
            filled = says.replace("@", ", ".join(others)).replace("#", f"{{{symbol}}}")
            yield from givens_of(filled, scope)
        elif says in _SHAPES:
            yield from _shape(subject, says, others, scope)
        else:
            yield latex.quality(subject, says)


def _jointly(trait: Trait, line: Line) -> Given:
    items = (*line.subjects, *(item for other in trait.others for item in items_of(other)))
    marks = [","] * (len(items) - 1)
    marks[-1:] = ["|"] if trait.says == properties.INDEPENDENT_GIVEN else marks[-1:]
    subjects = s.Listing(items[0].span, items, tuple(marks)) if marks else items[0]
    return latex.quality(subjects, trait.says.removesuffix(" given"))


def _centred(subject: s.Syntax, line: Line, scope: Scope) -> str:
    """The samples add up to zero: the members of a family, or the rows of a matrix."""
    symbol, use = latex.to_source(subject), mention(subject, scope)
    if use and use.indices:
        return rf"\sum_{{{latex.to_source((*use.raised, *use.lower)[0])}}} {symbol} = 0"
    is_matrix = any(trait.says == properties.MATRIX for trait in line.traits)
    if is_matrix or len(split_space(line.chain.sides[-1])[1] or ()) == 2:
        return rf"{{{symbol}}}^\top \mathbf{{1}} = 0"
    return rf"\sum_i {{{symbol}}}_i = 0"


def _slice(subject: s.Syntax, trait: Trait, scope: Scope) -> str:
    """u_j is a column of U, or x_iᵀ a row of X. A row without its transpose may lie either way."""
    use, is_row = mention(subject, scope), trait.says == properties.ROW_OF
    if not (
        use and "_" not in use.name and len(use.indices) == 1 and is_transpose(use.power) == is_row
    ):
        return ""
    matrix, index = map(latex.to_source, (trait.others[0], use.indices[0]))
    if isinstance(subject, s.Script) and is_row:
        return rf"{latex.to_source(unraised(subject))} = ({matrix}_{{{index},:}})^\top"
    return f"{latex.to_source(subject)} = {{{matrix}}}_{{:,{index}}}"


def _shape(subject: s.Syntax, kind: str, sizes: list[str], scope: Scope) -> Iterator[Given]:
    symbol, product = latex.to_source(subject), r" \times ".join(sizes)
    if sizes:
        yield from givens_of(rf"{symbol} \in \mathbb{{R}}^{{{product}}}", scope)
        return
    rows = s.Number(subject.span, "1") if kind == properties.ROW else None
    for said in givens_of(rf"{symbol} \in \mathbb{{R}}", scope):
        if isinstance(said, Declaration):
            shape = (None,) if kind == properties.VECTOR else (rows, None)
            yield replace(said, sizes=shape, source=f"the {kind} {symbol}")

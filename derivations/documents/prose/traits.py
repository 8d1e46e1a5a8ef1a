"""What the prose says of a line's symbols, as the shapes and facts that a formula would state."""

from collections.abc import Iterator
from dataclasses import replace

from derivations import latex
from derivations.documents.prose import properties
from derivations.documents.prose.narrative import Line, Trait
from derivations.latex import Declaration, Dependence, Given, Scope
from derivations.latex import syntax as s
from derivations.latex.patterns import items_of
from derivations.latex.symbols.given import members_of, split_space
from derivations.latex.symbols.names import mention

_JOINT = {
    properties.INDEPENDENT,
    properties.INDEPENDENT_GIVEN,
    properties.IID,
    "smooth",
    "strongly convex",
    "Lipschitz",
}
_CONVENTIONS = properties.SAMPLE_COVARIANCE, properties.SAMPLE_MEAN, properties.COUNT
_SHAPES = properties.MATRIX, properties.VECTOR, properties.ROW


def givens_of(text: str, scope: Scope) -> list[Given]:
    statements = latex.parse(text).statements
    return [
        said for each in statements for said in latex.classify(each.chain, scope, each.qualifiers)
    ]


def described(trait: Trait, line: Line, scope: Scope) -> Iterator[Given]:
    says = trait.says
    if says in _JOINT:
        yield _jointly(trait, line)
        return
    for subject in members_of(line.chain.sides[0]) if says not in _CONVENTIONS else ():
        if not (name := latex.name_of(subject, scope)):
            continue
        symbol, *others = map(latex.to_source, (subject, *trait.others))
        if says == properties.CONSTANT:
            yield Dependence(name, ())
        elif says == properties.CENTRED:
            yield from givens_of(_centred(subject, line, scope), scope)
        elif "#" in says:
            if "#_j" in says and s.Letter(subject.span, "j") in s.walk(subject):
                says = says.replace("_j", "_k")
            entry = latex.to_source(_in_plain_type(subject))
            filled = says.replace("#_", f"{{{entry}}}_")
            filled = filled.replace("@", ", ".join(others)).replace("#", f"{{{symbol}}}")
            yield from givens_of(filled, scope)
        elif says in _SHAPES:
            yield from _shape(subject, says, others, scope)
        else:
            yield latex.quality(subject, says)


def _in_plain_type(node: s.Syntax) -> s.Syntax:
    """The letter of the entries of a bold vector."""
    if isinstance(node, s.Script):
        return replace(node, base=_in_plain_type(node.base))
    if isinstance(node, s.Letter) and node.font == "bold":
        return replace(node, font="", command="")
    return node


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

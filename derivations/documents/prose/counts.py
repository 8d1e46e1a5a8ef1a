"""What a count is, in the text's own way of counting: n_k = Σ_i [y_i = k]."""

from collections.abc import Iterator, Sequence

from derivations.documents.prose import properties
from derivations.documents.prose.narrative import Line
from derivations.latex import syntax as s
from derivations.latex import to_source


def counts(lines: Sequence[Line]) -> Iterator[tuple[s.Syntax, str]]:
    """The counts of a section, each with LaTeX for its definition."""
    for line in lines:
        labels = [trait.others[0] for trait in line.traits if trait.says == properties.COUNT]
        symbol = line.subjects[0]
        if labels and isinstance(symbol, s.Script) and symbol.sub == labels[0]:
            tallies = {tally for each in lines for tally in _tallies(each.chain)}
            for sign, label in tallies if len(tallies) == 1 else ():
                yield symbol, f"{to_source(symbol)} = {sign} [{label} = {to_source(labels[0])}]"


def _tallies(chain: s.Chain) -> Iterator[tuple[str, str]]:
    """The Σ_{i=1}^n and the y_i of a sum in which y_i is compared with a class."""
    sums: dict[s.Syntax | None, s.Script] = {}
    for part in s.walk(chain):
        match part:
            case s.Script(
                base=s.Mark(text=r"\sum"), sub=s.Chain(sides=(index, s.Number(digits="1")))
            ) if part.sup:
                sums[index] = part
            case s.Chain(sides=(s.Script() as label, s.Letter()), signs=(s.Sign(kind="="),)):
                place = label.sup.body if isinstance(label.sup, s.Bracket) else label.sub
                if part is not chain and place in sums:
                    yield to_source(sums[place]), to_source(label)

"""Phrases that give a symbol its law: "X is Poisson with rate λ", "X has the density f(x)".

They are written as those of `ties` are.
"""

import re
from collections.abc import Iterator, Sequence

from derivations.documents.prose.ties import (
    END,
    IS,
    SPREAD,
    UNCONDITIONAL,
    Rows,
    Writer,
    template,
    ties,
)
from derivations.latex import syntax as s
from derivations.latex import to_source
from derivations.latex.parsing.lettering import unraised
from derivations.latex.symbols.laws import RANGES, written_law
from derivations.terms.densities import LAWS


def _drawn(law: str) -> Writer:
    name, _, parameters = law.partition("(")
    return template(r"{0} \sim \mathrm{{" + name + "}}(" + parameters)


def _uniform(symbol: s.Syntax, interval: s.Syntax) -> str:
    match interval:
        case s.Bracket(kind="[" | "(" | "[)" | "(]", body=s.Listing(items=(_, _) as ends)):
            return _drawn("Uniform({1}, {2})")(symbol, *ends)
    return ""


def _named(symbol: s.Syntax, law: s.Syntax) -> str:
    return rf"{to_source(symbol)} \sim {to_source(law)}" if written_law(law) else ""


def _density(symbol: s.Syntax, density: s.Syntax) -> str:
    match symbol, density:
        case s.Letter() as name, s.Product(
            factors=(s.Letter(text="f"), s.Bracket(body=s.Letter() as value))
        ) if name.text == value.text.upper():
            return f"{to_source(density)} = f_{{{to_source(name)}}}({to_source(value)})"
    return ""


_FOLLOWS = (
    rf"#(?:{IS}| has| have| follows?)(?: (?:drawn|sampled) from| distributed (?:as|according to))?"
    r"(?: (?:an?|the))?(?: i\.i\.d\.| independent| continuous| discrete)?"
    r"(?: random variables? with an?)? "
)
_NOUN = r"(?:ly)?(?: random variables?| distribution| distributed)?,?"
_WITH = rf"{_NOUN} with (?:an? |the )?"
_NORMAL = "(?:[Nn]ormal|Gaussian)"
_STOP = rf"{UNCONDITIONAL}(?!\s*(?:and|or) [⟦⟨]\d+[⟧⟩](?:[.,]|$))"
_CHINESE = r"#\s*服从\s*"
_ROWS: Rows = (
    (rf"{_FOLLOWS}{_NORMAL}{_WITH}mean %,? and {SPREAD} %{_STOP}", _drawn("N({1}, {2})")),
    (rf"{_FOLLOWS}{_NORMAL}{_WITH}mean %,? and standard deviation %{_STOP}",
     _drawn("N({1}, ({2})^2)")),
    (rf"{_FOLLOWS}standard {_NORMAL}(?: random variables?| distribution)?{END}", _drawn("N(0, 1)")),
    (rf"{_FOLLOWS}Bernoulli{_WITH}(?:parameter|(?:success )?probability|mean) %{_STOP}",
     _drawn("Bernoulli({1})")),
    (rf"{_FOLLOWS}[Bb]inomial{_WITH}parameters % and %{_STOP}", _drawn("Binomial({1}, {2})")),
    (rf"{_FOLLOWS}Poisson{_WITH}(?:parameter|rate|mean) %{_STOP}", _drawn("Poisson({1})")),
    (rf"{_FOLLOWS}[Ee]xponential{_WITH}rate(?: parameter)? %{_STOP}", _drawn("Exp({1})")),
    (rf"{_FOLLOWS}[Bb]eta{_WITH}parameters % and %{_STOP}", _drawn("Beta({1}, {2})")),
    (rf"{_FOLLOWS}[Uu]niform{_NOUN} (?:on|over|in) (?:the interval )?%{_STOP}", _uniform),
    (rf"{_FOLLOWS}%(?: distribution|[ -]distributed)?{END}{_STOP}", _named),
    (rf"#(?: has| have| with|(?: is| be) (?:[a-z]+ ){{1,4}}with) (?:an? |the )?(?:probability )?"
     rf"(?:density(?: function)?|pdf|PDF) %{UNCONDITIONAL}", _density),
    (rf"{_CHINESE}均值为\s*%\s*[,，、]?\s*方差为\s*%\s*的(?:正态|高斯)分布", _drawn("N({1}, {2})")),
    (rf"{_CHINESE}标准(?:正态|高斯)分布", _drawn("N(0, 1)")),
    (rf"{_CHINESE}参数为\s*%\s*的伯努利分布", _drawn("Bernoulli({1})")),
    (rf"{_CHINESE}参数为\s*%\s*的泊松分布", _drawn("Poisson({1})")),
    (rf"{_CHINESE}(?:区间)?\s*%\s*上的均匀分布", _uniform),
    (rf"{_CHINESE}(?:[一-鿿]{{2,3}}分布)?\s*%", _named),
)  # fmt: skip
_CUE = re.compile(
    "ormal|Gaussian|Bern|inomial|Poisson|xponential|eta |niform|ensity|pdf|PDF|服从|⟨"
)


def models(sentence: str, formulas: Sequence[s.Chain]) -> Iterator[tuple[int, str]]:
    r"""The number of a formula of a masked sentence, and LaTeX for the law of its symbol.

    >>> from derivations.latex import parse
    >>> formulas = [parse(text).statements[0].chain for text in ("X", "p")]
    >>> list(models("Let ⟦0⟧ be Bernoulli with parameter ⟦1⟧", formulas))
    [(0, '{X} \\sim \\mathrm{Bernoulli}({p})')]
    """
    return ties(sentence, formulas, _ROWS) if _CUE.search(sentence) else iter(())


def implied_by(draw: s.Chain) -> Iterator[str]:
    """The range of what is drawn. The σ of N(μ, σ²) is a standard deviation."""
    subject, written = draw.sides
    law, parameters = written_law(written) or (None, ())
    if law and law.name in RANGES and isinstance(subject, s.Letter | s.Script):
        yield RANGES[law.name].replace("#", to_source(subject))
    match parameters:
        case (_, s.Script(base=s.Letter(text=r"\sigma"), sup=s.Number(digits="2")) as variance):
            yield from [f"{to_source(unraised(variance))} > 0"] * (law is LAWS["normal"])

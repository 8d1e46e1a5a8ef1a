"""Phrases that tie a symbol to others: "let r denote y − Xw", "v is an eigenvector of A with …".

In a phrase, `#` is the symbol, `@` another symbol and `%` any formula. Each row has a function
that writes the phrase as LaTeX, or gives "" if the formulas are not of the kind that it needs.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from derivations.documents import forms
from derivations.documents.prose.cues import words
from derivations.documents.prose.properties import MAX_PHRASE
from derivations.latex import syntax as s
from derivations.latex import to_source
from derivations.latex.parsing.lettering import base_of, unraised
from derivations.latex.patterns import is_transpose
from derivations.latex.symbols.given import members_of
from derivations.latex.symbols.priors import Usually

Writer = Callable[..., str]
Rows = tuple[tuple[str, Writer], ...]


class Tie(NamedTuple):
    """One that `is_whole` speaks of a whole formula, and not of the first side of a relation."""

    phrase: re.Pattern[str]
    write: Writer
    is_whole: bool


def template(text: str) -> Writer:
    return lambda *nodes: text.format(*(f"{{{to_source(node)}}}" for node in nodes))


def _index(node: s.Syntax) -> str:
    """The i of x_i or x^{(i)}, or "" unless there is just one such letter."""
    if not isinstance(node, s.Script) or not isinstance(base_of(node), s.Letter):
        return ""
    places = [node.sub, node.sup.body if isinstance(node.sup, s.Bracket) else None]
    match [place for place in places if place is not None]:
        case [s.Letter() as index] if not isinstance(node.base, s.Script):
            return to_source(index)
    return ""


def _is_capital(node: s.Syntax) -> bool:
    letter = base_of(node)
    return isinstance(letter, s.Letter) and letter.text.lstrip("\\")[0].isupper()


def _name(symbol: s.Syntax, body: s.Syntax) -> str:
    """The O(n) of "T is O(n)" and the N(0, 1) of "X is N(0, 1)" are no values."""
    match body:
        case s.Product(factors=(s.Letter() | s.Word() | s.Script(), s.Bracket())):
            return ""
        case s.Terms() | s.Product() | s.Command() if not forms.has_dots(body):
            letters = forms.letters(body)
            if letters and base_of(symbol) not in letters:
                return f"{to_source(symbol)} = {to_source(body)}"
    return ""


def _column(member: s.Syntax, matrix: s.Syntax) -> str:
    is_plain = isinstance(member, s.Script) and not is_transpose(member.sup) and _index(member)
    return f"{to_source(member)} = {{{to_source(matrix)}}}_{{:,{is_plain}}}" if is_plain else ""


def _row(member: s.Syntax, matrix: s.Syntax) -> str:
    """A row that is written without its transpose may lie either way."""
    if not (isinstance(member, s.Script) and is_transpose(member.sup)):
        return ""
    column, whole = unraised(member), to_source(matrix)
    index = _index(column)
    return rf"{to_source(column)} = ({{{whole}}}_{{{index},:}})^\top" if index else ""


def _of_matrix(text: str) -> Writer:
    return lambda *nodes: template(text)(*nodes) if all(map(_is_capital, nodes)) else ""


def _orthogonal(first: s.Syntax, second: s.Syntax) -> str:
    """Two matrices that are orthogonal are each so by itself."""
    is_pair = not (_is_capital(first) or _is_capital(second))
    return template(r"{0}^\top {1} = 0")(first, second) if is_pair else ""


def _orthonormal(member: s.Syntax) -> str:
    if not (isinstance(member, s.Script) and member.sub and _index(member)) or _is_capital(member):
        return ""
    return template(r"{0}_i^\top {0}_j = \delta_{{ij}}")(member.base)


def _basis(member: s.Syntax) -> str:
    return rf"{to_source(member)} = (I)_{{:,{_index(member)}}}" if _index(member) else ""


def _sum_is_one(member: s.Syntax) -> str:
    return rf"\sum_{{{_index(member)}}} {to_source(member)} = 1" if _index(member) else ""


def _diagonal(matrix: s.Syntax, member: s.Syntax) -> str:
    if (index := _index(member)) not in ("i", "j", "k", "n") or _is_capital(member):
        return ""
    pair = f"{index},{'j' if index == 'i' else 'i'}"
    return rf"{{{to_source(matrix)}}}_{{{pair}}} = {to_source(member)} \, \delta_{{{pair}}}"


def _entries(matrix: s.Syntax, entry: s.Syntax) -> str:
    letters = {letter.text for letter in forms.letters(entry)}
    is_own = getattr(base_of(entry), "text", "").upper() == getattr(matrix, "text", "")
    is_formula = {"i", "j"} <= letters and not is_own and isinstance(matrix, s.Letter)
    return f"{to_source(matrix)}_{{ij}} = {to_source(entry)}" if is_formula else ""


def _function(formula: str) -> Writer:
    def write(symbol: s.Syntax) -> str:
        is_function = isinstance(symbol, s.Letter) and symbol.text in Usually.NONLINEARITY
        return f"{to_source(symbol)}(t) = {formula}" if is_function else ""

    return write


def _swapped(write: Writer) -> Writer:
    return lambda first, second: write(second, first)


IS = r"\s*(?:is|are|be|denotes?)"
IS_CHINESE = r"\s*(?:是|为|表示)"
END = r"(?=\s*(?:[.;:)⟨，。；：]|,?\s*$|,? (?:and|so|then|we|which|where)\b|, ⟦))"
# The symbol is the subject of its clause. In "the derivative of f is 2x", f is not.
_OPENS = r"(?:^\W*|(?<![⟧⟩]), |, and |\bwhere |\b[Hh]ere,? |\b[Ll]et )"
_IS_OBJECT = re.compile(
    r"(?:\b(?:of|to|in|on|by|from|over|times|between)(?: (?:the|all|each))?|⟧ and) $"
    r"|(?<![Ee]ach)(?<![Aa]ll)(?<![Bb]oth) of the [a-z-]+ $"
)
_ALTERED = re.compile(
    r"\b(?:squared|expected|scaled|\w+est|new|old|next|optimal|average|mean|m..imum|absolute) $"
    r"|\b(?:squared|absolute|log)[ -][a-z]+ $"
)
_HEDGED = words(
    r"not|cannot|neither|whether|false|tempting|approximately|roughly|at (?:most|least)"
    r"|approximate(?= eigen)|on average|given(?= ⟦)|conditional\w*",
    "是否|与否|判断|近似|至[多少]",
)
_NOUN = r"(?:[Tt]he (?:(?!of |wrt |in |at |to |for |over |on |by )[a-z-]+ ){1,2})?"
_NTH = r"(?:(?:[⟦⟨]\d+[⟧⟩]|[a-z])(?:-?th)? )?"
_MATRIX = rf"#{IS} (?:an?|the) (?:[a-z]+ |⟪\d+⟫ ){{0,2}}"
# After one of these, the mean is that of some noise, or of the law before it was changed.
_OTHER = r"(?:of|not|given|then|and|by|under|plus|minus|log-?normal|truncated|rectified|folded) "
_RANDOM = rf"#(?: (?:has|have)| (?:is|are|be)(?: (?!{_OTHER})[a-z.,-]+){{1,7}} (?:with|having))"
UNCONDITIONAL = (
    r"(?![^.]{0,40}(?:given|conditional)| (?:squared|times|over|plus|minus|or)\b| with [⟦⟨])"
)
_MEAN = "(?:mean|expectation|expected value)"
_ZERO_MEAN = r"(?:zero[ -]mean|mean (?:zero|0)\b)"
SPREAD = r"(?:variance|covariance(?: matrix)?)"
_NONLINEARITIES = {
    "(?:logistic )?sigmoid|logistic(?= function)|对数几率": r"\frac{1}{1 + e^{-t}}",
    "ReLU": r"\max(t, 0)",
    "tanh|hyperbolic tangent": r"\tanh(t)",
    "softplus": r"\log(1 + e^t)",
    "softmax": r"\operatorname{softmax}(t)",
}

_ROWS: Rows = (
    (rf"{_OPENS}{_NOUN}#(?:{IS}| stands? for) {_NOUN}%{END}", _name),
    (rf"(?:[Ww]rit(?:e|ing)|[Ss]ubstitut(?:e|ing)) # for {_NOUN}%{END}", _name),
    (rf"(?:[Dd]enot(?:e|ing)|[Aa]bbreviat(?:e|ing)) {_NOUN}% (?:by|as) #{END}", _name),
    (rf"[记令]\s*%\s*为\s*#{END}", _name),
    (rf"用\s*#\s*(?:表示|代替)\s*%{END}", _name),
    *(
        row
        for english, chinese, write in (("column", "列", _column), ("row", "行", _row))
        for line in [rf"{_NTH}{english}(?: vector)?s?"]
        for row in (
            (rf"#{IS} the {line} of (?:the )?(?:matrix )?@{END}", write),
            (rf"the {line} # of @", write),
            (rf"#{IS_CHINESE}(?:矩阵)?\s*@\s*的第\s*⟦\d+⟧\s*个?{chinese}", write),
            (rf"{_MATRIX}matrix (?:whose|with) {line}(?: is| are)? @{END}", _swapped(write)),
        )
    ),
    (rf"{_MATRIX}diagonal matrix with (?:diagonal )?(?:entries|elements) @{END}", _diagonal),
    (rf"{_MATRIX}matrix with (?:entries|elements) %{END}", _entries),
    (rf"#{IS} the inverse(?: matrix)? of @{END}", _of_matrix("{0} = {1}^{{-1}}")),
    (rf"#{IS_CHINESE}\s*@\s*的逆(?:矩?阵)?{END}", _of_matrix("{0} = {1}^{{-1}}")),
    (rf"#{IS} the transpose of @{END}", _of_matrix(r"{0} = {1}^\top")),
    (rf"#{IS} an? (?:[a-z]+(?<!left)(?<!generali[sz]ed) )?eigenvector of @,? with"
     rf"(?: corresponding| associated)? eigenvalue %{END}", template("{1} {0} = {2} {0}")),
    (rf"#{IS_CHINESE}(?:矩阵)?\s*@\s*(?:的?(?:对应|属)于)特征值\s*%\s*的特征向量",
     template("{1} {0} = {2} {0}")),
    (rf"(?<![⟧⟩], )# and @{IS} (?:orthogonal|perpendicular)(?: vectors)?{END}", _orthogonal),
    (rf"{_OPENS}(?:[Ss]ince |[Aa]s |[Bb]ecause |[Ii]f )?#{IS} (?:orthogonal|perpendicular) to @"
     r"(?! (?:with respect|w\.?r\.?t|in|under)\b)", _orthogonal),
    (r"#\s*[与和]\s*@\s*(?:相互)?(?:正交|垂直)", _orthogonal),
    (rf"#(?:{IS}| forms?)(?: an)? orthonormal(?: vectors| basis|{END})", _orthonormal),
    (rf"#{IS_CHINESE}(?:一组)?标准正交(?:基|向量)", _orthonormal),
    (rf"#{IS} the {_NTH}(?:standard|canonical) (?:basis|unit) vectors?", _basis),
    (rf"#(?: (?:must|all))? (?:sums?|adds? up|sum up) to (?:one|1|unity){END}", _sum_is_one),
    (rf"#\s*[之的]和(?:为|等于)\s*[1一]{END}", _sum_is_one),
    (rf"{_OPENS}{_NOUN}#{IS} (?:either )?(?:0 or 1|zero or one){END}",
     template(r"{0} \in \{{0, 1\}}")),
    (rf"{_OPENS}{_NOUN}#{IS} either % or %{END}", template(r"{0} \in \{{{1}, {2}\}}")),
    (rf"{_RANDOM} (?:finite )?{_MEAN} %{UNCONDITIONAL}", template(r"\mathbb{{E}}[{0}] = {1}")),
    (rf"{_RANDOM} {_ZERO_MEAN}{UNCONDITIONAL}", template(r"\mathbb{{E}}[{0}] = 0")),
    (rf"{_RANDOM} (?:(?:{_ZERO_MEAN}|{_MEAN} [⟦⟨]\d+[⟧⟩]),? and )?(?:finite )?{SPREAD} %"
     rf"{UNCONDITIONAL}",
     template(r"\mathrm{{Var}}({0}) = {1}")),
    *(
        (rf"(?<![⟧⟩], )# and @{_RANDOM[1:]} {words} % and %{UNCONDITIONAL}",
         template(rf"{operator}({{0}}) = {{2}}, \quad {operator}({{1}}) = {{3}}"))
        for words, operator in (("means", r"\mathbb{{E}}"), ("variances", r"\mathrm{{Var}}"))
    ),
    (rf"#{IS} an even function", template(r"{0}(-x) = {0}(x) \quad \forall x")),
    (rf"#{IS} an odd function", template(r"{0}(-x) = -{0}(x) \quad \forall x")),
    *(
        (phrase, _function(formula))
        for name, formula in _NONLINEARITIES.items()
        for noun in [rf"(?i:{name})(?: activation)?(?: function| nonlinearity)?"]
        for phrase in (
            rf"#{IS} (?:the )?{noun}{END}",
            rf"[Tt]he {noun} #",
            rf"#{IS_CHINESE}\s*(?i:{name})\s*(?:激活)?函数",
        )
    ),
)  # fmt: skip


def _compiled(phrase: str) -> re.Pattern[str]:
    symbol = phrase.replace("#", r"⟦(?P<symbol>\d+)⟧").replace("@", r"⟦(\d+)⟧")
    return re.compile(symbol.replace("%", r"[⟦⟨](\d+)[⟧⟩]"))


@cache
def _ties(rows: Rows) -> list[Tie]:
    return [Tie(_compiled(phrase), write, write in (_name, _entries)) for phrase, write in rows]


def _is_qualified(sentence: str, found: re.Match[str]) -> bool:
    """Whether the words around a phrase doubt it, or make it speak of something else."""
    start, symbol = max(0, found.start() - MAX_PHRASE), found.start("symbol") - 1
    is_object = symbol == found.start() and _IS_OBJECT.search(sentence, start, symbol)
    is_altered = _ALTERED.search(sentence, max(0, symbol - MAX_PHRASE), symbol)
    return bool(is_object or is_altered or _HEDGED.search(sentence, start, found.end() + 2))


def ties(
    sentence: str, formulas: Sequence[s.Chain], rows: Rows = _ROWS
) -> Iterator[tuple[int, str]]:
    r"""The number of a formula of a masked sentence, and LaTeX for what is said of its symbol.

    >>> from derivations.latex import parse
    >>> formulas = [parse(text).statements[0].chain for text in ("r", "y - Xw")]
    >>> list(ties("Let ⟦0⟧ denote ⟨1⟩", formulas))
    [(0, 'r = y - Xw')]
    """
    for phrase, write, is_whole in _ties(rows) if "⟦" in sentence else ():
        for found in phrase.finditer(sentence):
            if _is_qualified(sentence, found):
                continue
            place = phrase.groupindex["symbol"] - 1
            numbers = [int(number) for number in found.groups()]
            subject, *others = (formulas[n] for n in (numbers.pop(place), *numbers))
            if is_whole and any(chain.signs for chain in (subject, *others)):
                continue
            for symbol in members_of(subject.sides[0]):
                if text := write(symbol, *(members_of(chain.sides[0])[0] for chain in others)):
                    yield int(found["symbol"]), text

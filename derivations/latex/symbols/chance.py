"""Which brackets hold a probability, as far as syntax can tell."""

import re
from typing import NamedTuple

from derivations.latex.parsing.commands import words
from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of, is_letter, items_of
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Letter,
    Listing,
    Mark,
    Number,
    Product,
    Script,
    Span,
    Syntax,
    Word,
    per_node,
    walk,
)

# The letters of each family. Those beyond p and q name other things too, and need a bar.
_FAMILIES = {"p": "p", "P": "p", "Pr": "p", "Prob": "p", "q": "q", "Q": "q"}
_WITH_BAR = {r"\pi": r"\pi", "f": "p", "r": "r", "b": "b", r"\mu": r"\mu", r"\rho": r"\rho"}
BARE_LAWS = words(r"p q P Q r f g \pi \rho \nu")
SET_SIGNS = words(r"\cup \cap \setminus \backslash \wedge \vee \land \lor \neg")
BARS = "|", "||"
CONSTANTS = words("const constant constants cst")
# What prose may say of some variables, and in which words.
QUALITIES = {
    "i.i.d.": r"i\.? ?i\.? ?d\.?|independent(?:ly)?,? (?:and )?identically distributed",
    "independent": r"(?:mutually |conditionally |statistically )?independent",
    "a Markov chain": r"(?:a )?Markov(?: chain)?",
    "a partition": r"(?:a )?partition",
    "disjoint": r"disjoint|mutually exclusive",
}
CURVE = re.compile(
    r"convex|concave|(?P<constant>\S+?) ?- ?(?P<curve>strongly convex|smooth|Lipschitz)"
)
_SENTENCE = (
    r"(?P<subjects>.+?) (?:(?:is|are|forms?) )?(?:{})"
    r"(?: of (?P<other>\S+))?(?:,? given (?P<given>.+?))?\.?"
)
_ANY_QUALITY = re.compile("|".join(QUALITIES.values()))
NOWHERE = Span(0, 0)


class Written(NamedTuple):
    """p_θ(x, z | y; φ) is the head p_θ, the events x and z, and the conditions y and φ."""

    head: Syntax
    events: tuple[Syntax, ...]
    conditions: tuple[Syntax, ...]
    separators: tuple[str, ...] = ()

    @property
    def has_bar(self) -> bool:
        return any(mark in BARS for mark in self.separators)

    @property
    def letter(self) -> Letter | Word:
        base = base_of(self.head)
        assert isinstance(base, (Letter, Word))
        return base


def split(head: Syntax, inside: Syntax) -> Written:
    marks = inside.separators if isinstance(inside, Listing) else ()
    cut = next((k for k, mark in enumerate(marks, 1) if mark in (*BARS, ";")), len(marks) + 1)
    items = tuple(items_of(inside))
    return Written(head, items[:cut], items[cut:], marks)


@per_node
def calls_in(node: Syntax) -> list[Written]:
    """Each letter with a bracket after it, in reading order."""
    return [
        split(head, bracket.body)
        for run in walk(node)
        if isinstance(run, Product)
        for head, bracket in zip(run.factors, map(base_of, run.factors[1:]), strict=False)
        if isinstance(base_of(head), (Letter, Word)) and isinstance(bracket, Bracket)
        if bracket.kind in ("(", "[", "{")
    ]


def sole_probability(node: Syntax) -> Written | None:
    """The one probability that a node is."""
    calls = calls_in(node)[:1] if len(factors_of(node)) == 2 else []
    return next(filter(may_be_probability, calls), None)


def family_letter(call: Written) -> str | None:
    """The family that a call would belong to. A p̃ is mostly not normalised."""
    letter = call.letter
    if "tilde" in letter.accents or letter.font in ("bold", "cal"):
        return None
    if letter.text == "Q" and all(map(is_greek, call.events)) and not _has_latin(call.conditions):
        return None  # The Q(θ | θ′) of EM.
    if letter.text in "qQ" and not call.has_bar and _is_of_policy(call.head):
        return None
    if letter.text in _FAMILIES:
        return _FAMILIES[letter.text]
    if is_by_other_letter(call):
        return "p"
    if letter.text != "f" and not all(map(is_greek, subscripts(call.head))):
        return None  # π_k(x | θ) is the probability of k.
    return _WITH_BAR.get(letter.text) if call.has_bar or names_variables(call) else None


def _is_of_policy(head: Syntax) -> bool:
    """The values q_π and Q^π."""
    scripts = (head.sub, head.sup) if isinstance(head, Script) else ()
    return any(is_letter(base_of(script), r"\pi") for script in scripts if script)


def is_by_other_letter(call: Written) -> bool:
    """The prior π(θ), and the likelihood f(x; θ). Both may well be other functions."""
    if call.letter.text == r"\pi":
        return all(map(is_greek, call.events))
    has_parameters = bool(call.conditions) and all(map(is_greek, call.conditions))
    return call.letter.text == "f" and has_parameters


def _has_latin(nodes: tuple[Syntax, ...]) -> bool:
    return not all(map(is_greek, nodes))


def is_greek(node: Syntax) -> bool:
    base = base_of(node)
    return isinstance(base, Letter) and base.text.startswith("\\")


def is_capital(node: Syntax) -> bool:
    base = base_of(node)
    return isinstance(base, Letter) and base.text.isupper() and len(base.text) == 1


def names_variables(call: Written) -> bool:
    """Whether the subscript says which variables the values are of, as in f_{X|Y}(x | y)."""
    named = subscripts(call.head)
    values = call.events + call.conditions
    if not named or call.letter.text not in ("f", "p", "P", "q") or len(named) > len(values):
        return False
    same = all(_text(a) == _text(b) != "" for a, b in zip(named, values, strict=False))
    is_random = all(is_capital(node) and _text(node) in "xyzuvw" for node in named)
    is_slope = call.letter.text == "f" and not call.has_bar  # f_x(x)
    return len(named) >= len(call.events) and (is_random or (same and not is_slope))


def subscripts(head: Syntax) -> list[Syntax]:
    sub = head.sub if isinstance(head, Script) else None
    items = [] if sub is None else list(items_of(sub))
    return (
        list(factors_of(items[0]))
        if len(items) == 1 and all(map(is_capital, factors_of(items[0])))
        else items
    )


def _text(node: Syntax) -> str:
    base = base_of(node)
    return base.text.lower() if isinstance(base, Letter) else ""


def is_surely_probability(call: Written) -> bool:
    """p(x | y), P(X = 1), Pr(A) and f_X(x) can be nothing else."""
    if family_letter(call) is None:
        return False
    letter, items = call.letter, call.events + call.conditions
    is_event = any(
        isinstance(item, Chain) or any(is_mark(part, *SET_SIGNS) for part in walk(item))
        for item in items
    )
    is_mass = isinstance(letter, Word) or letter.font == "bb"
    is_mass |= letter.text == "P" and all(map(is_capital, call.events))
    has_parameter = letter.text in "pq" and bool(call.conditions)
    return call.has_bar or is_event or is_mass or has_parameter or names_variables(call)


def may_be_probability(call: Written) -> bool:
    """p(x) and q(x, z) are, among probabilities; p(1 − p) is not."""
    if family_letter(call) is None:
        return False
    is_plain = all(
        isinstance(base_of(item), (Letter, Number, Word, Mark)) and base_of(item) != call.letter
        for item in call.events
    )
    is_value = call.letter.text == "Q" and len(call.events) > 1  # the Q(s, a) of a policy
    return is_surely_probability(call) or (is_plain and not is_value)


@per_node
def speaks_of_chance(node: Syntax) -> bool:
    """Whether a formula shows that its p(x) is a probability, and no polynomial or price."""
    calls = [call for call in calls_in(node) if may_be_probability(call)]
    if all(is_by_other_letter(call) and not is_surely_probability(call) for call in calls):
        return bool(calls) and is_likelihood(node)
    arities = {len(call.events) for call in calls if family_letter(call) == family_letter(calls[0])}
    if len(arities) > 1 or any(map(is_surely_probability, calls)):
        return True
    if any(
        call.letter.text in "pq" and any(map(is_greek, subscripts(call.head))) for call in calls
    ):
        return True
    values = {_text(item) for call in calls for item in call.events}
    powers = (part.sup for part in walk(node) if isinstance(part, Script) and part.sup)
    exponents = {*powers, *(call.events[0] for call in calls_in(node) if call.letter.text == "exp")}
    for part in walk(node):
        if any(part in walk(exponent) for exponent in exponents) and isinstance(part, Product):
            continue  # the integrating factor exp ∫ p(x) dx
        base = base_of(part)
        sub = part.sub if isinstance(part, Script) else None
        if isinstance(base, Word) and base.text in ("log", "ln", "KL", "Var", "E"):
            return True
        if (
            isinstance(base, Letter)
            and base.text in "EHK"
            and (base.font or base.text == "H" or sub)
        ):
            return True
        if is_mark(base, r"\sum") and sub and values & set(map(_text, walk(sub))):
            return not isinstance(part, Script) or part.sup is None or is_mark(part.sup, r"\infty")
        if isinstance(part, Product) and any(_is_whole_integral(f) for f in part.factors):
            return True
        if isinstance(part, Chain) and any(sign.kind == "propto" for sign in part.signs):
            return True
    return False


def is_likelihood(node: Syntax) -> bool:
    return any(map(_averages, walk(node)))


def _averages(node: Syntax) -> bool:
    """Whether an f(x; θ) stands right after a logarithm or a product sign, or under an integral."""
    factors = [base_of(factor) for factor in factors_of(node)]
    return any(
        _is_whole_integral(written)
        or (is_letter(after, "f") and getattr(base, "text", "") in ("log", "ln", r"\prod"))
        for written, base, after in zip(factors_of(node), factors, factors[1:], strict=False)
    )


def _is_whole_integral(factor: Syntax) -> bool:
    upper = factor.sup if isinstance(factor, Script) else None
    return is_mark(base_of(factor), r"\int", r"\iint") and (not upper or is_mark(upper, r"\infty"))


@per_node
def laws_in(node: Syntax) -> set[Syntax]:
    """The letters that a formula averages under: the r of E_r, of x ∼ r and of KL(r ‖ p)."""
    laws: list[Syntax] = []
    for call in calls_in(node):
        sides = call.events + call.conditions
        is_entropy = call.letter.text == "H" and "||" in call.separators
        laws += sides if len(sides) == 2 and (is_entropy or "KL" in to_source(call.head)) else ()
    for part in walk(node):
        if isinstance(part, Script) and part.sub and getattr(part.base, "text", "") == "E":
            laws += [
                item.sides[-1]
                for item in items_of(part.sub)
                if isinstance(item, Chain) and item.signs[0].kind == "sim"
            ]
            is_usual = getattr(base_of(part.sub), "text", "") in BARE_LAWS
            laws += [part.sub] * bool(is_usual or calls_in(part.sub))
    letters = (base_of(factors_of(law)[0]) for law in laws)
    return {letter for letter in letters if isinstance(letter, Letter) and letter.font != "cal"}


def states_rule(left: Syntax, right: Syntax) -> bool:
    """Whether `left = right` ties a probability, or an entropy, to probabilities.

    That is a claim, as Bayes' rule is, and no definition.
    """
    own, others = calls_in(left)[:1], [c for c in calls_in(right) if may_be_probability(c)]
    if not own:
        return False
    if is_letter(own[0].letter, "H", "I") and all(map(is_capital, own[0].events)):
        return any(is_letter(call.letter, "H", "I") for call in calls_in(right))
    if own[0].has_bar and own[0].letter.text in ("E", "Var"):
        return True
    if not may_be_probability(own[0]):
        return False
    is_sure = is_surely_probability(own[0]) or speaks_of_chance(right) or len(own[0].events) > 1
    return is_sure and any(family_letter(call) == family_letter(own[0]) for call in others)


def said_in_words(text: str) -> list[tuple[str, str]]:
    """The subjects, as a list in LaTeX, and the quality in a given such as "X and Y are i.i.d.".

    The constant of a function's quality comes after the function.

    >>> said_in_words("X and Y are conditionally independent given Z")
    [('X , Y | Z', 'independent')]
    >>> said_in_words("f is convex and L-smooth")
    [('f', 'convex'), ('f , L', 'smooth')]
    """
    plain = re.sub(r"\\text\w*\{([^{}]*)\}", r" \1 ", text).replace("$", " ").replace("\\ ", " ")
    plain = " ".join(plain.split())
    for quality, pattern in QUALITIES.items() if _ANY_QUALITY.search(plain) else ():
        if found := re.fullmatch(_SENTENCE.format(pattern), plain):
            parts = [found["subjects"], *filter(None, [found["other"]])]
            subjects = re.sub(r",? and ", " , ", " , ".join(parts))
            return [(subjects + f" | {found['given']}" * bool(found["given"]), quality)]
    function, _, rest = plain.replace(" is ", " ").partition(" ")
    curves = [CURVE.fullmatch(part) for part in re.split(r",? and |, ", rest)]
    return [
        (function + f" , {found['constant']}" * bool(found["constant"]), found["curve"] or found[0])
        for found in (curves if all(curves) else ())
        if found
    ]

"""Stage 4: whether a relation that fails was meant to hold. One table of signs, and one threshold.

`tools/fit_weights.py` fits the weights and writes them to `weights.json`. They never make a proof,
and never an alarm without a counterexample or a misfit.
"""

import json
from collections.abc import Iterable
from importlib.resources import files

# What speaks for a slip.
FOR = {
    "value": "it gives the value of something known",
    "solved": "it solves its premise for a symbol",
    "arithmetic": "it has only numbers",
    "numbers": "it comes down to numbers",
    "derivative": "it works out a derivative, an integral or a limit",
    "display": "it is displayed",
    "general": "the text says that it holds in general",
    "declared": "the text says what each of its symbols is",
    "arrow": "an arrow draws it from the line before",
    "operation": "the text names the operation that gives it",
    "pinned": "what it is drawn from fixes the value of each of its symbols",
    "ruled out": "what the passage has said rules that number out",
    "alike": "much of it is copied from what precedes it",
    "long": "both sides are too long for a condition",
    "elementary": "it has few symbols, and none with an index",
    "first mention": "hardly any other formula has spoken of its symbols",
    "same symbols": "both sides have the same symbols",
    "same terms": "multiplied out, the sides differ only in a few coefficients",
    "plain algebra": "it is a step of a calculation, and all of it is understood",
    "misfit": "its shapes or its indices do not fit",
    "definition": "it is the right side of a definition, read by itself",
    "stated shapes": "the text states those shapes",
    "shapes at hand": "it states them in this very section",
    "near miss": "one small edit makes it provable",
    "arrays": "it holds for numbers, but the text speaks of matrices or vectors",
    "likely slip": "that edit undoes a common slip",
    "slip of the pen": "that edit is of a sign, a factor, a power or an index",
    "stray": "that edit replaces a symbol that no earlier formula has",
    "sign slip": "that edit changes a sign",
    "reversed": "the opposite inequality is proved",
    "modelled": "the text names the law of its variable",
    "skipped": "the sides before and after the faulty one agree",
}
# What speaks for our own ignorance, or for a relation that claims nothing.
AGAINST = {
    "restatement": "it may define its name anew",
    "stipulated": "the text lays it down",
    "another case": "the text turns to another case",
    "extended": "it adds a term or a factor to its name's formula",
    "parallel": "it is the line before with other numbers",
    "reasoned": "the text gives a reason in words",
    "equation": "its symbol had a value, but may be an unknown again",
    "in passing": "it stands alone in running text",
    "inequality": "an inequality often rests on what is known of its symbols",
    "zero side": "it may be an equation to solve",
    "bare symbols": "it only equates two symbols",
    "dots": "what its dots stand for is a guess",
    "mirrors": "its mirrored indices may be related",
    "sketch": "its blocks or cases are only sketched",
    "spelt out": "its right side may spell out a new definition",
    "after a ratio": "it follows a step that is not exact",
    "named part": "it only puts a new symbol in the place of one part",
    "put in": "it only puts a formula in the place of one symbol",
    "tied": "its matrices have formulas, and may have properties that the text leaves unsaid",
    "far apart": "the sides differ in several symbols",
    "guessed misfit": "the shapes that do not fit were only inferred",
    "evaluated": "it may give the value at a point that only the prose names",
    "unknown function": "it has a function of which nothing is known",
    "misread": "a letter was read both as a number and as a function",
    "namesakes": "symbols of one letter may be related",
    "entries": "which index picks an entry is a guess",
    "expectation": "an expectation may rest on a model",
    "probability": "a probability may rest on a model",
    "optimum": "an optimum may have constraints that only the prose gives",
    "lone size": "the text may have given a size its value in words",
    "supposed": 'it was checked with a value from an "if"',
    "loose": "a definition covers only one case, or lacks its parameters",
    "undecided": "something that bears on it was not read, or not decided",
    "guessed premise": "what it is drawn from is a guess",
    "fragile": "no counterexample has only positive numbers",
    "other example": "the definitions that it was checked with may belong to another example",
    "new model": "it may state a new model or condition",
    "rate": "it may be a differential equation",
    "summed": "a repeated index may be summed over",
    "copied parts": "the functions and expectations that it only copies may be related",
    "partly known": "the edit is proved without all being known of its functions and laws",
    "swap": "the edit changes a symbol or a term, which may be meant",
    "on the left": "the edit is on the side that was copied",
    "negated": "a quantity and its negative often go by one name",
}
SIGNS = FOR | AGAINST

# A relation that is no further short of an alarm than this is listed as a doubt.
MAX_SHORTFALL = 4.0

_FITTED = json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))
WEIGHTS: dict[str, float] = _FITTED["weights"]
THRESHOLD: float = _FITTED["threshold"]


def margin(signs: Iterable[str]) -> float:
    """By how much the evidence passes the threshold of an alarm."""
    return round(sum(WEIGHTS.get(sign, 0.0) for sign in signs) - THRESHOLD, 1)


def in_words(signs: Iterable[str]) -> tuple[str, ...]:
    weighed = sorted((sign for sign in signs if WEIGHTS.get(sign)), key=lambda sign: -WEIGHTS[sign])
    lines = (f"{WEIGHTS[sign]:+.1f} {SIGNS[sign]}" for sign in weighed)
    return (*lines, f"an alarm needs {THRESHOLD:.1f} in all")

"""Stage 4: whether a relation that fails was meant to hold. One table of signs, and one threshold.

`tools/fit_weights.py` fits the weights and writes them to `weights.json`. They never make a proof,
and never an alarm without a counterexample or a misfit.
"""

import json
from collections.abc import Iterable
from importlib.resources import files

# What speaks for a slip.
FOR = {
    "step": "it carries on a calculation",
    "value": "it gives the value of something known",
    "consequence": "the text draws it from the line before",
    "arithmetic": "it has only numbers",
    "numbers": "it comes down to numbers",
    "derivative": "it works out a derivative, an integral or a limit",
    "display": "it is displayed",
    "inferred": 'a word such as "hence" or an arrow leads to it',
    "attached": "it stands in one display with its premise",
    "goes on": "the calculation goes on from it",
    "general": "the text says that it holds in general",
    "alike": "much of it is copied from what precedes it",
    "elementary": "it has few symbols, and none with an index",
    "one unknown": "it has a single unknown",
    "first mention": "hardly any other formula has spoken of its symbols",
    "same symbols": "both sides have the same symbols",
    "misfit": "its shapes or its indices do not fit",
    "definition": "it is the right side of a definition, read by itself",
    "nowhere": "it exists nowhere",
    "stated shapes": "the text states those shapes",
    "near miss": "one small edit makes it provable",
    "arrays": "it holds for numbers, but the text speaks of matrices or vectors",
    "likely slip": "that edit undoes a common slip",
    "skipped": "the sides before and after the faulty one agree",
}
# What speaks for our own ignorance, or for a relation that claims nothing.
AGAINST = {
    "restatement": "it may define its name anew",
    "stipulated": "the text lays it down",
    "reason given": "the text gives a reason, which may have escaped us",
    "in passing": "it stands alone in running text",
    "inequality": "an inequality often rests on what is known of its symbols",
    "zero side": "it may be an equation to solve",
    "bare symbols": "it only equates two symbols",
    "dots": "what its dots stand for is a guess",
    "mirrors": "its mirrored indices may be related",
    "sketch": "its blocks or cases are only sketched",
    "system": "it looks like the next equation of a system",
    "spelt out": "its right side may spell out a new definition",
    "unread citation": "it cites a line that was not read",
    "after a ratio": "it follows a step that is not exact",
    "new symbol": "the right side has a symbol of its own",
    "far apart": "the sides differ in several symbols",
    "guessed misfit": "the shapes that do not fit were only inferred",
    "misfit only here": "its shapes fit if it is tried in another way",
    "other lines": "it was checked with other lines",
    "unknown function": "it has a function of which nothing is known",
    "misread": "a letter was read both as a number and as a function",
    "unread": "something that bears on it could not be read",
    "namesakes": "symbols of one letter may be related",
    "entries": "which index picks an entry is a guess",
    "expectation": "an expectation may rest on a model",
    "probability": "a probability or an optimum may rest on a model",
    "old binding": "it was checked with a line that may belong to another example",
    "other passage": "it was checked with a line of an earlier section or example",
    "lone size": "the text may have given a size its value in words",
    "supposed": 'it was checked with a value from an "if"',
    "loose": "a definition covers only one case, or lacks its parameters",
    "undecided": "another way of trying it was not decided",
    "guessed premise": "what it is drawn from is a guess",
    "fragile": "no counterexample has only positive numbers",
    "swap": "the edit changes a symbol or a term, which may be meant",
    "on the left": "the edit is on the side that was copied",
    "negated": "a quantity and its negative often go by one name",
}
SIGNS = FOR | AGAINST

_FITTED = json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))
WEIGHTS: dict[str, float] = _FITTED["weights"]
THRESHOLD: float = _FITTED["threshold"]


def margin(signs: Iterable[str]) -> float:
    """By how much the evidence passes the threshold of an alarm."""
    return sum(WEIGHTS.get(sign, 0.0) for sign in signs) - THRESHOLD


def in_words(signs: Iterable[str]) -> tuple[str, ...]:
    weighed = sorted((sign for sign in signs if WEIGHTS.get(sign)), key=lambda sign: -WEIGHTS[sign])
    lines = (f"{WEIGHTS[sign]:+.1f} {SIGNS[sign]}" for sign in weighed)
    return (*lines, f"an alarm needs {THRESHOLD:.1f} in all")

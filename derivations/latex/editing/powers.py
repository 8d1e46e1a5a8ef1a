"""Edits of superscripts and roots: transposes, inverses and exponents."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from derivations.latex.editing.edits import (
    Change,
    Step,
    are_apart,
    has_capital,
    is_symbol,
    is_value,
    replaced,
    shifted,
    superscripts,
    throughout,
    with_power,
    without_power,
)
from derivations.latex.parsing.lettering import base_of
from derivations.latex.patterns import factors_of, is_transpose
from derivations.latex.syntax import (
    Bracket,
    Command,
    Letter,
    Mark,
    Number,
    Product,
    Script,
    Signed,
    Span,
    Syntax,
    Terms,
    Word,
)


def lost_transpose(step: Step) -> Iterator[Change]:
    is_bold = (getattr(node, "font", "") == "bold" for node in step.nodes)
    if any(map(is_transpose, step.nodes)) or any(is_bold) or any(map(has_capital, step.sides)):
        for node in step.operands:
            is_own_transpose = getattr(base_of(node), "text", "") == "I" or _is_norm(node)
            if not is_own_transpose:
                yield with_power(step, node, step.transpose)
    for _, sup in superscripts(step):
        if step(sup) == "-1":
            yield replaced(step, sup, f"-{step.transpose}")


def _is_norm(node: Syntax) -> bool:
    return isinstance(base := base_of(node), Bracket) and base.kind in ("|", "||")


def extra_transpose(step: Step) -> Iterator[Change]:
    for script, sup in superscripts(step):
        if is_transpose(sup):
            yield script.span, without_power(step, script)


def moved_transpose(step: Step) -> Iterator[Change]:
    """A transpose on the wrong factor, or on none of several inverses."""
    for node in step.where("side", "term"):
        for a, b in pairwise(factors_of(node) if are_apart(factors_of(node)) else ()):
            for source, target in ((a, b), (b, a)):
                if isinstance(source, Script) and is_transpose(source.sup) and is_value(target):
                    raised = with_power(step, target, step.transpose)[1]
                    texts = {source: without_power(step, source), target: raised}
                    yield throughout(step, (a, b), texts)
    inverses = [sup for _, sup in superscripts(step) if step(sup) == "-1"]
    if len(inverses) > 1:
        yield throughout(step, inverses, {inverses[0]: f"-{step.transpose}"})


def transposed_product(step: Step) -> Iterator[Change]:
    """x δᵀ for δ xᵀ, which is the other layout of a gradient."""
    for node in step.where("side", "term"):
        values = [factor for factor in factors_of(node) if is_value(factor)]
        turned = [isinstance(x, Script) and is_transpose(x.sup) for x in values]
        if len(values) in (2, 3) and any(turned) and are_apart(values):
            texts = [
                without_power(step, x)
                if isinstance(x, Script) and is_turned
                else with_power(step, x, step.transpose)[1]
                for x, is_turned in zip(values, turned, strict=True)
            ]
            yield Span(values[0].span.start, values[-1].span.end), " ".join(reversed(texts))


def lost_inverse(step: Step) -> Iterator[Change]:
    return (with_power(step, node, "-1") for node in _invertible(step) if has_capital(node))


def lost_reciprocal(step: Step) -> Iterator[Change]:
    return (with_power(step, node, "-1") for node in _invertible(step) if not has_capital(node))


def _invertible(step: Step) -> list[Syntax]:
    """No one writes exp(x)⁻¹: that slip is a sign."""
    runs = (node.factors for node in step.nodes if isinstance(node, Product))
    pairs = (pair for run in runs for pair in pairwise(run))
    exponents = {id(b) for a, b in pairs if isinstance(a, Word) and a.text == "exp"}
    return [node for node in step.operands if id(node) not in exponents]


def extra_inverse(step: Step) -> Iterator[Change]:
    """An inverse too many, or an inverse and a transpose taken for each other."""
    for script, sup in superscripts(step):
        if step(sup) == "-1":
            yield script.span, without_power(step, script)
            yield replaced(step, sup, step.transpose)
        elif is_transpose(sup):
            yield replaced(step, sup, "-1")


def lost_square(step: Step) -> Iterator[Change]:
    """Of a call, f(x)² and not f²(x)."""
    names = {id(name) for name, _ in step.calls.values()}
    yield from (with_power(step, node, "2") for node in step.operands if id(node) not in names)
    for node in step.where("factor"):
        if isinstance(node, Word) and node.text.startswith(("sin", "cos", "tan", "sec")):
            yield with_power(step, node, "2")


def extra_power(step: Step) -> Iterator[Change]:
    for script, sup in superscripts(step):
        if isinstance(sup, Number):
            yield script.span, without_power(step, script)


def repeated_power(step: Step) -> Iterator[Change]:
    """σ² for σ, or the other way round, wherever it stands."""
    raised = [script for script, sup in superscripts(step) if isinstance(sup, Number)]
    for script in (node for node, count in Counter(raised).items() if count > 1):
        yield throughout(step, raised, {script: without_power(step, script)})
    plain = [node for node in step.operands if is_symbol(node)]
    for node in (node for node, count in Counter(plain).items() if count > 1):
        yield throughout(step, plain, {node: with_power(step, node, "2")[1]})


def wrong_exponent(step: Step) -> Iterator[Change]:
    for _, sup in superscripts(step):
        if isinstance(sup, Number) and sup.digits.isdigit() and len(sup.digits) < 6:
            for power in (int(sup.digits) + 1, int(sup.digits) - 1, 2 * int(sup.digits)):
                yield from [replaced(step, sup, str(power))] * (power > 1)
        elif not is_transpose(sup) and not isinstance(sup, (Bracket, Mark, Word)):
            yield from (change for change in shifted(step, sup) if change[1] != "0")
            if isinstance(sup, Letter):
                yield replaced(step, sup, f"{step(sup)}/2")


def lost_root(step: Step) -> Iterator[Change]:
    """a, where an earlier line has √a."""
    for node in filter(is_symbol, step.where("factor", "side")):
        if any((root := rf"\sqrt{{{step(node)}}}") in model for model in step.models):
            yield replaced(step, node, root)


def wrong_root(step: Step) -> Iterator[Change]:
    for node in step.where("factor", "term", "side"):
        if isinstance(node, Command) and node.name == r"\sqrt":
            body = node.arguments[0]
            is_open = isinstance(body, (Terms, Signed)) and node not in step.own_sides
            yield node.span, f"({step(body)})" if is_open else step(body)
        elif id(node) in step.calls or step(node) in ("0", "1"):
            continue
        elif is_symbol(node) or node in step.own_sides:
            yield replaced(step, node, rf"\sqrt{{{step(node)}}}")

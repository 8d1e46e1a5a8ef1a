"""Ranges beside a statement: `i = 1, …, n`, `for all x`, and those that make its rows cases."""

from __future__ import annotations

import re
from dataclasses import replace

from derivations.latex.parsing.lettering import is_mark, share_bounds
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Letter,
    Listing,
    Sign,
    Statement,
)

_QUALIFYING = re.compile(r"(.* )?for( all| each| every| any)?")


def with_ranges(statements: list[Statement]) -> tuple[Statement, ...]:
    qualified = _qualified(_with_bounds(statements))
    return tuple(
        replace(each, has_branches=True) if _branches(each, qualified[at + 1 : at + 3]) else each
        for at, each in enumerate(qualified)
    )


def ranged(chain: Chain) -> Chain:
    r"""Write `i = 1, \dots, n`, in brackets or not, as `i \in \{1, \dots, n\}`."""
    match chain.sides:
        case (Bracket(kind="(", body=Chain() as inner),):
            return inner
        case (Bracket(kind="(", body=Listing(items=(Chain() as inner, *rest)) as whole),):
            values = replace(whole, items=(inner.sides[-1], *rest))
            return ranged(replace(inner, sides=(*inner.sides[:-1], values)))
        case (index, Listing() as values) if chain.signs[0].kind in ("=", "in"):
            dotted = any(is_mark(item, r"\dots") for item in values.items)
            if dotted or not isinstance(index, Listing):
                sign = Sign(chain.signs[0].span, "in")
                return Chain(chain.span, (index, Bracket(values.span, "{", values)), (sign,))
    return chain


def _with_bounds(statements: list[Statement]) -> list[Statement]:
    chains = share_bounds([statement.chain for statement in statements])
    pairs = zip(statements, chains, strict=True)
    return [old if new is old.chain else replace(old, chain=new) for old, new in pairs]


def _qualified(statements: list[Statement]) -> list[Statement]:
    """Hang each trailing range on the statement before it."""
    done: list[Statement] = []
    for statement in statements:
        chain = statement.chain
        match chain.sides:
            case (_, Bracket(kind="{", body=Listing(items=items))) if chain.signs[0].kind == "in":
                is_range = any(is_mark(item, r"\dots") for item in items)
            case (Letter(text="i" | "j" | "k"), Letter(text="i" | "j" | "k")):
                is_range = chain.signs[0].kind == "!="
            case _:
                is_range = False
        qualifies = is_range or _QUALIFYING.fullmatch(statement.lead)
        if done and done[-1].chain.signs and qualifies and not statement.connective:
            last = done[-1]
            labels = last.labels + statement.labels
            done[-1] = replace(last, qualifiers=(*last.qualifiers, chain), labels=labels)
        else:
            done.append(statement)
    return done


def _branches(statement: Statement, following: list[Statement]) -> bool:
    ranges = [each for each in following if len(each.chain.signs) == 1]
    return (
        len(statement.chain.signs) > 1
        and {each.chain.signs[0].kind[0] for each in ranges} == {"<", ">"}
        and ranges[0].chain.sides == ranges[1].chain.sides
        and ranges[0].span.end < statement.span.end
    )

"""A page in LaTeX: a fragment to paste, or a document that pdflatex compiles."""

import re
import unicodedata
from collections.abc import Sequence

from derivations.steps.blocks import Block, Chain, Display, Heading, Prose
from derivations.steps.writers import remarks
from derivations.steps.writers.aligned import Layout, chain_rows, display_rows, escaped
from derivations.terms.notations import COMBINING, TO_LATEX

LAYOUT = Layout(room=86, tags=True)
PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper, margin=2.3cm]{geometry}
\usepackage{amsmath, amssymb}
\allowdisplaybreaks
\renewcommand{\arraystretch}{1.5}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\setlength{\emergencystretch}{3em}
"""
_SYMBOLS = TO_LATEX | {"−": "-", "√": r"\surd", "…": r"\dots"}
_ACCENTS = {mark: name for name, mark in COMBINING.items()}


def document(title: str, blocks: Sequence[Block]) -> str:
    return f"{PREAMBLE}\n\\begin{{document}}\n\n{fragment(title, blocks)}\n\\end{{document}}\n"


def fragment(title: str, blocks: Sequence[Block]) -> str:
    text = f"\\section*{{{_words(title)}}}\n"
    for block in blocks:
        # A blank line before a display would add an empty paragraph above it.
        text += "\n" * isinstance(block, Heading | Prose) + _block(block) + "\n"
    return text


def _block(block: Block) -> str:
    match block:
        case Heading(title):
            return rf"\subsection*{{{_words(title)}}}"
        case Prose(parts):
            return "".join(_words(p) if isinstance(p, str) else f"${p.latex}$" for p in parts)
        case Display():
            return _align(display_rows(block, LAYOUT))
        case Chain():
            return "\n".join(
                [_align(chain_rows(block, LAYOUT)), *map(_words, remarks.faults(block))]
            )


def _align(rows: Sequence[str]) -> str:
    body = " \\\\\n".join(rows)
    if rows[0].startswith("& "):
        # A line that only opens a chain stays on the page of the next.
        body = body.replace("\\\\\n", "\\\\*\n", 1)
    return f"\\begin{{align*}}\n{_ascii(body)}\n\\end{{align*}}"


def _words(words: str) -> str:
    return _ascii(escaped(words))


def _ascii(text: str) -> str:
    """pdflatex knows none of the mathematical characters of plain text, such as ᵀ, ≥ and β."""
    accented = f"(.)([{''.join(_ACCENTS)}])"
    text = re.sub(accented, lambda m: rf"\ensuremath{{\{_ACCENTS[m[2]]}{{{m[1]}}}}}", text)
    return re.sub(r"[^\x00-\x7f]", lambda m: _character(m[0]), text)


def _character(letter: str) -> str:
    kind = unicodedata.decomposition(letter).partition(" ")[0]
    if letter in _SYMBOLS:
        maths = _SYMBOLS[letter]
    elif kind in ("<sub>", "<super>"):
        plain = _ascii(unicodedata.normalize("NFKC", letter))
        maths = f"{{}}{'_' if kind == '<sub>' else '^'}{{{plain}}}"
    else:
        return letter
    return rf"\ensuremath{{{maths}}}"

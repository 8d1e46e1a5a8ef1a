"""Mutation fuzzing of the readers and all behind them: `python tests/fuzzing.py SECONDS [FILE...]`.

Passages of the examples, or of the given files, are spliced with awkward tokens. The test suite
runs the first few seeds.
"""

import json
import random
import re
import sys
import time
import traceback
from itertools import count
from pathlib import Path

from derivations import prove
from derivations.documents import Report
from derivations.documents.cache import Cache
from derivations.documents.fixing import change_of, given_comment
from derivations.documents.formats import Refused, read
from derivations.documents.marks import apply_marks
from derivations.documents.rechecking import Recheck
from derivations.reports import machine, page, terminal

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.md"))
WORDS = r"""
    $ $$ \[ \] \( \) { } ( ) [ ] | \| ^ _ ' & \\ % # ` ``` > < = , . ! - + / * 0 1 -1 0.5 1e9
    10^{99} x X n i e d T I ^T ^{-1} ^2 ^n _i _0 _{ij} ^{(i)} \frac \frac{1}{0} \sqrt \sum
    \sum_i \sum_{i=1}^n \prod \int \int_0^1 dx \lim_{x\to0} \infty \partial \nabla \frac{d}{dx}
    \log \exp \sin \det \max \operatorname{tr} \binom \bar \hat \mathbf \mathbb{E} \text
    \text{if} \left( \right) \left. \cdot \odot \dots \le \ne \approx \in \sim \succ \Rightarrow
    \iff := \mathbb{R}^{n\times0} \quad \begin{bmatrix} \end{bmatrix} \begin{align} \end{align}
    \begin{cases} \end{cases} \label{a} \eqref{a} \tag \underbrace \overset \def\a
    \def\a#1{\a#1} \a \newcommand \let \input{a} \iffalse <!-- --> <!--derivations:wrong-->
    \NewDocumentCommand\a{som}{#3} \newenvironment{a}{\[}{\]} \begin{a} \end{a} \def\a#1\b{$#1$} \b
    \dv \pdv[2] \usepackage{physics} \mqty \qty \intertext \resizebox \ensuremath \only<2> \num \fi
    \IfValueTF \begingroup \endgroup \gdef \eqno \Sexpr <<>>= @ :math:` :: ::: :::{math} {/* */}
    {%math%} {%endmath%} `r --- macros: \mathbb{V} P( \mid \propto \arg\min \mathcal{N}
    %derivations:ignore ² ∑ ＝ （ 其中 ٣ ½ 𝐱 where symmetric
"""
TOKENS = [
    *WORDS.split(),
    "\n",
    "\n\n",
    "\n    ",
    "\n\n.. math::\n   ",
    "\n\n.. note:: ",
    "\n(a) ",
    "\x1b",
    "\u2028",
    "<!-- derivations: given ",
]
NAMES = ["a.md", "a.qmd", "a.mdx", "a.tex", "a.Rnw", "a.rst", "a.txt", "a.ipynb", "claim", "claim"]
_PIECE = re.compile(r"\\[a-zA-Z]+|\s+|.", re.DOTALL)


def passages(paths):
    parts = [part for path in paths for part in Path(path).read_text("utf-8").split("\n\n")]
    windows = ("\n\n".join(parts[at : at + 4]) for at in range(0, len(parts), 2))
    return [text for text in windows if "=" in text and "$" in text and len(text) < 1500]


def mutate(text, rng):
    pieces = _PIECE.findall(text)
    for _ in range(rng.choice([1, 2, 4, 12])):
        at, other = rng.randint(0, len(pieces)), rng.randint(0, len(pieces))
        copied = pieces[other : other + rng.randint(1, 12)]
        new = rng.choice([[], [rng.choice(TOKENS) + " "], [rng.choice(TOKENS)], copied])
        pieces[at : at + rng.choice([0, 0, 1, 1, 5])] = new
    return "".join(pieces)


def case(seed, texts):
    """A file's name and text, or "claim" and a formula."""
    rng = random.Random(seed)
    text = rng.choice(texts)
    name = rng.choice(NAMES)
    if name == "claim":
        text = rng.choice([part for part in text.split("$") if "=" in part])
    text = mutate(text, rng)
    if name == "a.ipynb":
        text = json.dumps({"cells": [{"cell_type": "markdown", "source": text}]})
    return name, text


def run(name, text):
    """Raises at a crash, even one that the product would have contained."""
    if name == "claim":
        result = prove(text)
        assert not result.message.startswith("internal error"), result.message
        terminal.result_text(result, explain=True)
        return
    try:
        document = read(name, text)
    except Refused:
        return
    recheck = Recheck(document, Cache())
    for index in recheck.missing:
        recheck.attempt(index)
    findings, _ = apply_marks(recheck.findings(), document.marks)
    for finding in findings:
        assert not (finding.is_internal_error or "internal error" in finding.message), (
            finding.message
        )
    report = Report(tuple(findings), document.problems, 1, (), (), (document,))
    terminal.check_text(report, verbose=True).encode()
    page.page(report).encode()
    for finding in findings:
        change_of(finding), given_comment(finding, document.markup)
    json.dumps([machine.check_json(report), machine.github(report)])


def main(seconds, *paths):
    texts, seen, end = passages(paths or EXAMPLES), set(), time.monotonic() + float(seconds)
    first = random.randrange(10**9)
    for seed in count(first):
        if time.monotonic() > end:
            break
        name, text = case(seed, texts)
        start = time.process_time()
        try:
            run(name, text)
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{last.filename}:{last.lineno}: {error!r:.90}"
            if kind not in seen:
                seen.add(kind)
                print(kind, json.dumps([name, text]), sep="\n", flush=True)
        if time.process_time() - start > 5:
            print("slow", json.dumps([name, text]), sep="\n", flush=True)
    print(f"{seed - first} cases, {len(seen)} kinds of crash")


if __name__ == "__main__":
    main(*sys.argv[1:])

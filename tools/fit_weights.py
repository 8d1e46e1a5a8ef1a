"""Fit the weights of the signs that decide whether a failing relation raises an alarm.

    python tools/fit_weights.py gather ACCEPTANCE EXAMPLES.jsonl [PART...]
    python tools/fit_weights.py fit ACCEPTANCE EXAMPLES.jsonl [--write]

`gather` attempts every relation of the corpora. One that fails is a negative example, unless
`slips.jsonl` lists it as a slip or as unclear. A proved one is tried again with a planted slip,
which is a positive example, and so is each slip of the short suites. `fit` runs our own logistic
solver and keeps each weight on the side that its sign speaks for. It scores each book with weights
that were fitted without that book.
"""

import argparse
import json
import random
import re
import runpy
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from derivations import derive, latex
from derivations.documents import forms
from derivations.documents.formats import FORMATS, read
from derivations.documents.judging import evidence, prepare
from derivations.documents.judging.attempts import attempt
from derivations.documents.judging.cases import Case, Ground
from derivations.documents.judging.wording_signs import is_alike
from derivations.latex import syntax as s

Example = dict[str, Any]

SLACK = 2.0  # A near miss is sought this far short of an alarm, so that weights can move.
PLANTED_PER_FILE = 3
# Each weight is drawn towards 1, so that a rare sign keeps its say.
RIDGE = 4.0
# What an example counts. Planted slips are plentiful, and more regular than real ones.
PLANTED, REAL, RIGHT, QUIET = 0.5, 4.0, 1.5, 2.0
REAL_MISFIT = 12.0  # Few planted slips are misfits, so the real ones stand in for them.
# Where a relation may define or model something, a planted change need be no slip.
MAY_BE_MEANT = {"restatement", "other example", "new model", "rate", "summed", "after a ratio"}
THRESHOLD_ODDS = 2.2
# The corpora, and where in a path of each the name of its book stands.
PARTS = (
    "shelf",
    "books/docs",
    "reserve/docs",
    "chapters/docs",
    "homework",
    "errata",
    "quiet",
    "passages",
)
BOOK_AT = {"shelf": 1, "books": 2, "reserve": 2}
SLIPS = Path(__file__).with_name("slips.jsonl")
# Short right passages that fail, of kinds that the corpora seldom have.
PASSAGES = Path(__file__).with_name("right_passages.txt")
# Slips that `plant.py` lacks, because no small edit need undo them.
MORE_EDITS = {
    "digit": (r"(?<![_^{\w.\\])\d(?![\d.])", lambda m: str(int(m[0]) + 1)),
    "decimal": (r"(?<=\.)\d", lambda m: str((int(m[0]) + 3) % 10)),
    "transpose": (r"\^(?:\\top|T|\{\\top\}|\\mathrm\{T\}|\{T\})", lambda m: ""),
    "term": (r"[-+][^-+(){}]{3,}$", lambda m: ""),
}


def rows(path: Path) -> list[Example]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def documents(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in FORMATS)


def with_slip(case: Case, edits: dict[str, Any], rng: random.Random) -> Case | None:
    """The case with a slip on its right side, and now and then two."""
    text = case.texts[1]
    for _ in range(rng.choice((1, 1, 1, 2))):
        found = [[(m, new) for m in re.finditer(old, text)] for old, new in edits.values()]
        if any(found):
            match, new = rng.choice(rng.choice([each for each in found if each]))
            text = text[: match.start()] + new(match) + text[match.end() :]
    right = latex.parse_side(text, case.macros)
    if right is None or right == case.chain.sides[1]:
        return None
    chain = s.relate(case.chain.sides[0], case.chain.signs[0], right)
    ways = [replace(w, chain=chain) for w in case.ways if w.ground is not Ground.FORMULAS]
    signs = case.signs - {"alike", "zero side"}
    signs |= {"zero side"} if any(map(forms.is_zero, chain.sides)) else set()
    is_drawn = case.role.name == "CONSEQUENCE"
    signs |= case.signs & {"alike"} if is_drawn else {"alike"} if is_alike(chain, None) else set()
    if len(ways) < len(case.ways):
        return None
    return replace(
        case, chain=chain, ways=tuple(ways), converse=None, signs=signs, typed=(case.typed[0], text)
    )


def examples(path: Path, root: Path, edits: dict[str, Any], planted: int) -> Iterator[Example]:
    plan, rng, proved = prepare(read(path, None, root, None)), random.Random(path.name), []
    for relation, number in plan.relations:
        if not isinstance(number, int):
            continue
        link, case = relation.link, plan.cases[number]
        place = link.line.formula.place(link.sign.span.start, link.right.node.span.end)
        where = {"path": place.path, "cell": place.cell, "lines": [place.line, place.end_line]}
        record = attempt(case, SLACK)
        if "signs" in record:
            yield where | {"signs": record["signs"], "follows": record.get("follows", False)}
        elif record["verdict"] == "proved" and case.role.claims:
            proved.append((where, case))
    rng.shuffle(proved)
    # Steps are by far the commonest role, so the others come first.
    proved.sort(key=lambda pair: pair[1].role.name == "STEP" and rng.random() < 0.7)
    for where, case in proved[:planted]:
        if (wrong := with_slip(case, edits, rng)) and "signs" in (
            record := attempt(wrong, 2 * SLACK)
        ):
            yield where | {"signs": record["signs"], "planted": wrong.typed[1]}


def gather(acceptance: Path, output: Path, parts: list[str]) -> None:
    edits = runpy.run_path(str(acceptance / "plant.py"))["EDITS"] | MORE_EDITS
    with output.open("w", encoding="utf-8") as file, TemporaryDirectory() as scratch:
        own = Path(scratch).resolve()
        (own / "passages").mkdir()
        for number, text in enumerate(PASSAGES.read_text("utf-8").split("\n%%\n")):
            (own / f"passages/{number}.md").write_text(text, "utf-8")
        for part in parts or PARTS:
            root = own if part == "passages" else acceptance
            for path in documents(root / part):
                planted = 0 if path.stem == "wrong" else PLANTED_PER_FILE
                for example in examples(path, root / part, edits, planted):
                    example["path"] = Path(example["path"]).resolve().relative_to(root).as_posix()
                    print(json.dumps(example), file=file, flush=True)


def labelled(found: list[Example], acceptance: Path) -> list[Example]:
    """Each example with its `book`, whether it `is_slip`, and its `weight`."""
    slips, unclear = defaultdict(list), set()
    for row in rows(SLIPS):
        if row.get("unclear"):
            unclear.add((row["path"], row.get("cell"), row["line"]))
            continue
        slips[row["path"], row.get("cell")].append((row["line"], row["line"]))
    for row in rows(acceptance / "books/alarms.jsonl"):
        slips[f"books/docs/{row['path']}", row["cell"]] += [(row["line"],) * 2] * row["real"]
    for row in rows(acceptance / "chapters/real_errors.jsonl"):
        slips[f"chapters/docs/{row['path']}", row.get("cell")].append(
            (row["line"], row["line"] + 1)
        )
    for suite in ("homework", "errata"):
        for row in rows(acceptance / suite / "cases.jsonl"):
            slips[f"{suite}/{row['name']}/wrong.{row['ext']}", row.get("cell")].append(row["lines"])
    best: dict[object, Example] = {}
    kept = []
    for example in found:
        (first, last), parts = example["lines"], example["path"].split("/")
        book = parts[BOOK_AT.get(parts[0], 0)]
        near = [
            tuple(n)
            for n in slips[example["path"], example["cell"]]
            if n[0] <= last and first <= n[1]
        ]
        if "planted" in example:
            if MAY_BE_MEANT.isdisjoint(example["signs"]):
                kept.append(example | {"book": book, "is_slip": True, "weight": PLANTED})
        elif (example["path"], example["cell"], first) in unclear:
            continue
        elif near:  # Of the relations on the lines of a slip, the likeliest is taken for it.
            key = example["path"], example["cell"], near[0]
            rival = best.get(key, example)
            best[key] = max(
                rival,
                example | {"book": book},
                key=lambda e: ("book" in e, evidence.margin(e["signs"])),
            )
        elif not example["follows"] and "/wrong." not in example["path"]:
            weight = QUIET if book in ("quiet", "passages") else RIGHT
            kept.append(example | {"book": book, "is_slip": False, "weight": weight})
    for example in best.values():
        weight = REAL_MISFIT if "misfit" in example["signs"] else REAL
        kept.append(example | {"is_slip": True, "weight": weight})
    return kept


def fitted(training: list[Example]) -> tuple[dict[str, float], float]:
    """The weight of each sign, and the threshold."""
    totals: Counter[tuple[bool, tuple[str, ...]]] = Counter()
    for example in training:
        totals[example["is_slip"], tuple(example["signs"])] += example["weight"]
    sides = np.array([1.0 if name in evidence.FOR else -1.0 for name in evidence.SIGNS])
    x = np.array([[name in signs for name in evidence.SIGNS] for _, signs in totals]) * sides
    y = np.array([1.0 if is_slip else -1.0 for is_slip, _ in totals])
    loss = r"L = \sum_{i=1}^n c_i \log(1 + \exp(-y_i (x_i^T w - b))) + \lambda \|w - v\|^2"
    given = [r"x_i \in \mathbb{R}^d", r"w, v \in \mathbb{R}^d", r"w \ge 0"]
    solver = derive(loss, wrt=["w", "b"], given=given).solver()
    fit = solver(x=x, y=y, c=np.array([*totals.values()]), v=np.ones(len(sides)), lambda_=RIDGE)
    weights = zip(evidence.SIGNS, np.ravel(fit["w"]) * sides, strict=True)
    threshold = float(fit["b"]) + float(np.log(THRESHOLD_ODDS))
    return {name: round(float(weight), 1) + 0.0 for name, weight in weights}, round(threshold, 1)


def fit(found: list[Example], write: bool) -> None:
    print(f"{'book held out':24}{'planted':>12}{'real':>10}{'false alarms':>16}")
    for book in sorted({example["book"] for example in found}):
        weights, threshold = fitted([example for example in found if example["book"] != book])
        counts: Counter[tuple[str, bool]] = Counter()
        for example in (example for example in found if example["book"] == book):
            kind = "planted" if "planted" in example else "real" if example["is_slip"] else "right"
            counts[kind, sum(weights.get(sign, 0) for sign in example["signs"]) >= threshold] += 1
        shares = (
            f"{counts[k, True]}/{counts[k, True] + counts[k, False]}"
            for k in ("planted", "real", "right")
        )
        print("{:24}{:>12}{:>10}{:>16}".format(book, *shares))
    weights, threshold = fitted(found)
    print(f"threshold {threshold}; no weight: {[name for name in weights if not weights[name]]}")
    if write:
        text = json.dumps({"threshold": threshold, "weights": weights}, indent=2)
        Path(evidence.__file__).with_name("weights.json").write_text(text + "\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["gather", "fit"])
    parser.add_argument("acceptance", type=Path)
    parser.add_argument("examples", type=Path)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    if args.action == "gather":
        gather(args.acceptance.resolve(), args.examples, args.parts)
    else:
        fit(labelled(rows(args.examples), args.acceptance), args.write)


if __name__ == "__main__":
    main()

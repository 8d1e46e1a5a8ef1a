"""LaTeX as MathML, which browsers typeset with no script and no download.

latex2mathml passes a formula's text and links through as they are, so its tree is written out
here, with all text escaped and only the attributes of layout kept.
"""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from derivations.reports.escaping import one_line

_LONGEST = 4_000
_ATTRIBUTES = frozenset(
    """accent accentunder columnalign display displaystyle fence form linethickness lspace
    mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy
    width""".split()  # noqa: SIM905
)
_OPERATORS, _ORDINARY = set("≠≤≥≈∈∼×≻⪰−"), set("|‖∞/.")
# What the library does not know or spaces badly, in terms that it does.
_RESPELLINGS = [
    (re.compile(r"\\(?:eq)?ref\s*\{[^{}]*\}"), r"\\text{(ref.)}"),
    (re.compile(r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag|pause)\b"), ""),
    (re.compile(r"\\(arg|ln|log|exp|sin|cos|tanh?)(?![a-zA-Z])"), r"\\operatorname{\1}"),
    (re.compile(r"\\bar(?![a-zA-Z])"), r"\\overline"),
    (re.compile(r"\\bm(?![a-zA-Z])"), r"\\boldsymbol"),
    (re.compile(r"\\(?:mathds|mathbbm)(?![a-zA-Z])"), r"\\mathbb"),
    (re.compile(r"(\\begin\{alignedat\})\s*\{\d\}|(\\begin\{aligned\})\[[tb]\]"), r"\1\2"),
    (re.compile(r"\\(begin|end)\{(?:aligned(?:at)?|gathered|multlined)\}"), r"\\\1{split}"),
    (re.compile(r"\\(begin|end)\{[dr]cases\}"), r"\\\1{cases}"),
    (re.compile(r"\\(?:nice|s)frac(?![a-zA-Z])"), r"\\tfrac"),
    (re.compile(r"\\operatorname\s*\*"), r"\\operatorname"),
    (re.compile(r"\\coloneqq(?![a-zA-Z])"), ":="),
    (
        re.compile(
            r"\\(?:ensuremath|xspace|qedhere|IEEEnonumber|alert|boldmath|hfill)(?![a-zA-Z])"
        ),
        "",
    ),
    (re.compile(r"\\(?:text)?color\s*\{[^{}]*\}"), ""),
]


def mathml(latex: str, display: bool = True) -> str:
    """A `<math>` element, or the source in `<code>` if it cannot be typeset.

    >>> print(mathml("a < b"))
    <math display="block"><mrow><mi>a</mi><mo>&lt;</mo><mi>b</mi></mrow></math>
    """
    source = f"<code>{escape(one_line(latex[:_LONGEST]))}</code>"
    # The library would expand definitions with no bound.
    if len(latex) > _LONGEST or re.search(r"\\(?:def|(?:re)?new[a-z]+|Declare)", latex):
        return source
    for pattern, replacement in _RESPELLINGS:
        latex = pattern.sub(replacement, latex)
    try:
        return _written(convert_to_element(latex or "{}", display="block" if display else "inline"))
    except Exception:  # Its errors share no base class.
        return source


def _written(element: Element) -> str:
    tag = element.tag if re.fullmatch("m[a-z]+|none", element.tag) else "mrow"
    text = one_line(unescape(element.text or "")).replace("~", "∼")
    if tag == "mi" and text in _OPERATORS:
        tag = "mo"
    elif tag == "mo" and text in _ORDINARY and element.get("stretchy") != "true":
        element.attrib |= {"lspace": "0", "rspace": "0", "stretchy": "false"}
    attributes = "".join(
        f' {name}="{escape(value)}"'
        for name, value in element.items()
        if name in _ATTRIBUTES and value != "inline"
    )
    return f"<{tag}{attributes}>{escape(text)}{''.join(map(_written, element))}</{tag}>"

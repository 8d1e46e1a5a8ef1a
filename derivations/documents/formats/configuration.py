"""Macros where the tools of a book keep them: YAML, Sphinx's conf.py, and MathJax's set-up.

Each becomes the LaTeX preamble that says the same. Nothing is run.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from derivations.documents.formats.files import Refused

_MENTION = re.compile(r"\\|[mM]acros|include|in_header|physics")
_TABLE = re.compile(r"math|.*macros", re.IGNORECASE)
_FILES = re.compile(r"(?:include-)?(?:in.header|before.body)|preamble|header-includes")
_FILE = re.compile(r"[\w./ -]+\.(?:tex|sty|html|js|q?md)")
_PREAMBLE = re.compile(r"\\(?:(?:re)?newcommand|def\b|Declare|NewDocument|usepackage|input)")
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_JS_TABLE = re.compile(rf"""[mM]acros['"]?\s*[:=]\s*\{{((?:{_STRING}|//[^\n]*|[^{{}}'"])*+)\}}""")
_JS_ROW = re.compile(rf"({_STRING}|\b\w+)\s*:\s*(\[(?:{_STRING}|[^\]'\"])*+\]|{_STRING})|//[^\n]*")
_DEEPEST = 20


def preamble_of(path: Path, text: str) -> str:
    r"""The definitions in a file of any kind. Raises `Refused` if it is broken.

    >>> print(preamble_of(Path("myst.yml"), "project: {math: {'\\sq': '#1^2'}}"))
    \renewcommand{\sq}[1]{#1^2}
    """
    match path.suffix.lower():
        case ".yml" | ".yaml":
            return of_yaml(text)
        case ".py":
            return "\n".join(_definitions(python_settings(text), "", set()))
        case ".js" | ".mjs" | ".ts" | ".json" | ".html":
            return of_script(text)
    return text


def of_yaml(text: str) -> str:
    if not _MENTION.search(text):
        return ""
    import yaml

    try:
        data = yaml.load(text, yaml.BaseLoader)  # This loader makes strings, lists and dicts only.
    except (yaml.YAMLError, RecursionError) as error:
        raise Refused(f"it is not valid YAML: {getattr(error, 'problem', 'too deep')}") from error
    return "\n".join(_definitions(data, "", set()))


def of_script(text: str) -> str:
    """The `macros` of MathJax or KaTeX in JavaScript, and any definitions in the page around it."""
    table = {
        str(_literal(name) or name): _literal(value)
        for found in _JS_TABLE.finditer(text)
        for name, value in _JS_ROW.findall(found[1])
        if name
    }
    page = (
        re.sub(r"(?s)<script.*?(?:</script>|\Z)", "", text) if text.lstrip()[:1] in "<$\\" else ""
    )
    loads = [r"\usepackage{physics}"] * ("[tex]/physics" in text)
    return "\n".join([*loads, *_definitions(table, "macros", set()), page.replace("$", " ")])


def python_settings(text: str) -> dict[str, object]:
    """What a module assigns to its names, as far as that is written out."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Refused(f"it is not valid Python: {error}") from error
    settings: dict[str, object] = {}
    for node in module.body:
        match node:
            case ast.Assign([ast.Name(name) | ast.Subscript(slice=ast.Constant(str(name)))], value):
                settings[name] = _value(value, settings)
    return settings


def _value(node: ast.expr | None, settings: dict[str, object]) -> object:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return settings.get(name)
        case ast.List(items) | ast.Tuple(items):
            return [_value(item, settings) for item in items]
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            return {k.value: _value(v, settings) for k, v in pairs if isinstance(k, ast.Constant)}
        case ast.Call(ast.Name("dict"), keywords=keywords):
            return {keyword.arg: _value(keyword.value, settings) for keyword in keywords}
    return None


def _literal(text: str) -> object:
    faults = SyntaxError, ValueError, TypeError, RecursionError, MemoryError
    with suppress(*faults), warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text)
    return None


def _definitions(data: object, key: str, seen: set[object], depth: int = 0) -> Iterator[str]:
    """`seen` keeps YAML's aliases from multiplying the work."""
    if (id(data), key) in seen or depth > _DEEPEST:
        return
    seen.add((id(data), key))
    match data:
        case dict():
            for name, value in data.items():
                if _TABLE.fullmatch(key) and (macro := _macro(str(name), value, key)):
                    yield macro
                else:
                    inner = key if name in ("file", "text") else str(name)
                    yield from _definitions(value, inner, seen, depth + 1)
        case list():
            for item in data:
                yield from _definitions(item, key, seen, depth + 1)
        case "[tex]/physics":
            yield r"\usepackage{physics}"
        case str() if _FILES.fullmatch(key) and _FILE.fullmatch(data):
            yield rf"\input{{{data}}}"
        case str() if "<script" in data:
            yield of_script(data)
        case str() if _PREAMBLE.search(data):
            yield data.replace("$$", "  ")


def _macro(name: str, value: object, key: str) -> str | None:
    """One row of a table of macros: a body, perhaps with a count of arguments and a default."""
    if not re.fullmatch(r"\\[a-zA-Z]+" if key == "math" else r"\\?[a-zA-Z]+", name):
        return None
    match value:
        case str(body) | {"macro": str(body)}:
            counts: list[object] = [max(re.findall(r"#([1-9])", body), default=0)]
        case [str(body), *counts] if all(isinstance(count, (str, int)) for count in counts):
            pass
        case _:
            return None
    options = "".join(f"[{count}]" for count in counts[:2])
    return f"\\renewcommand{{\\{name.lstrip(chr(92))}}}{options}{{{body}}}"

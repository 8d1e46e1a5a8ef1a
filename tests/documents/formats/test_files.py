import json

import pytest

from derivations.documents.formats import FORMATS, Refused, read
from derivations.documents.formats.files import MAX_TEXT_BYTES
from derivations.documents.formats.folders import walk
from derivations.documents.source import Formula

TEXT = "设矩阵对称，所以\n\n$$α × β = β × α$$\n"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]})


@pytest.mark.parametrize("name", ["a.md", "a.tex", "a.txt"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, newline, encoding):
    (tmp_path / name).write_text(TEXT, encoding, newline=newline)
    assert read(tmp_path / name).items[1].source.text == TEXT


@pytest.mark.parametrize("text", ["By Hölder’s inequality, $x > 0$", "Für die Lösung gilt $2 × 3$"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_western_text_is_not_taken_for_chinese(tmp_path, text, encoding):
    (tmp_path / "a.md").write_text(text, encoding)
    assert read(tmp_path / "a.md").items[1].source.text == text


def test_a_notebook_is_its_markdown_cells():
    text = notebook(
        ("markdown", r"$\def\v{x}$"), ("code", "'$1 = 2$'"), ("markdown", ["a\r\n", r"so $\v$"])
    )
    for name in ("a.ipynb", "<stdin>"):
        _, last = (item for item in read(name, text).items if isinstance(item, Formula))
        assert (str(last.place()), last.macros.expand(last.text)) == (f"{name}:cell 3:2:5", "x")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", bytes(range(256)), "binary"),
        ("a.md", b"x" * (MAX_TEXT_BYTES + 1), "larger than the limit"),
        ("a.ipynb", b'{"cells": [', "line 1 column 12"),
        ("a.ipynb", b"[" * 100_000, "not a valid notebook"),
        ("a.ipynb", b'{"cells": 3}', "no list of cells"),
        ("a.ipynb", notebook(("markdown", [1])).encode(), "cell 1"),
    ],
    ids=range(6),
)
def test_refusals_name_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Refused, match=cause):
        read(tmp_path / name)


def test_a_folder_is_walked_as_git_sees_it(tmp_path):
    files = {
        ".git/HEAD": "",
        ".gitignore": "build/\n*.txt\n!\n",
        "book/.gitignore": "!keep.txt\n/draft.md",
        "book/env/pyvenv.cfg": "",
    }
    kept = ["book/a.md", "book/keep.txt", "book/part/draft.md", "book/z.TEX"]
    left = ["book/build/a.md", "book/draft.md", "book/x.txt", "book/.cache/a.md", "book/env/a.md"]
    for name, text in (dict.fromkeys([*kept, *left, "book/a.py"], "") | files).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "book/again").symlink_to(tmp_path)
    assert list(walk(tmp_path / "book", FORMATS)) == [tmp_path / name for name in kept]
    assert list(walk(tmp_path / "book/build", FORMATS)) == [tmp_path / "book/build/a.md"]


def test_a_stray_byte_does_not_garble_the_rest(tmp_path):
    (tmp_path / "a.md").write_bytes("$β·β = β²$\n".encode() + b"it\x92s")
    with pytest.raises(Refused, match="line 2"):
        read(tmp_path / "a.md")

from collections import Counter

import pytest
from docutils import nodes
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import rst
from support.documents import read, reverse, shown, translated

from termweave.errors import InputError

PAGE = """\
=======
 one two
=======

:Version: some code
:Abstract: one two

.. contents:: :local:

one two
-------

one two::

    some code

one two::

> some code

- one two

  1. one two
  #) one two

one two : kind
    one two

-f, --file=NAME  one two

| one two
|   one two

    one two

    -- one two

>>> some code
some code

.. note:: one two

   .. code:: python

      some code

.. admonition:: one two
   :class: some-code

   one two

.. figure:: some-code.png
   :alt: one two

   one two

.. [1] one two
.. |name| replace:: one two
.. _target: https://example.org
.. some code
   some code

----

.. list-table:: one two

   * - one two
""".replace("=======", "=========")

GRID = """\
+-----+-------+
| a b | c     |
+=====+=======+
| - d | e     |
|     +-------+
| - f | g 語  |
+-----+-------+
| h           |
+-------------+
"""
SIMPLE = """\
===  ===  ===
a b c d   e
--------  ---
f    g    h
===  ===  ===
i    j    k l m n
     o
===  ===  ===
"""


def longer(parts):
    return tuple(part.replace(" ", " 語x ") + "long" if isinstance(part, str) else part for part in parts)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_kind_of_block(newline):
    page = PAGE.replace("\n", newline)
    assert translated("a.rst", page, reverse) == page.replace("one two", "two one")


@pytest.mark.parametrize("text", [PAGE, GRID, SIMPLE, "- x\n\n  " + GRID.replace("\n", "\n  ")])
def test_docutils_reads_a_longer_translation_as_it_does_the_source(text):
    result = translated("a.rst", text, longer)
    before, after = (Counter(map(repr, rst.units(one))) for one in (text, result))
    assert before == after
    assert not any("error" in unit for unit in after)
    assert rst.parse(result).astext().count("long") >= len(read("a.rst", text).pending) - 1


def test_a_column_widens():
    text = "+---+---+\n| a | b |\n+---+---+\n"
    assert translated("a.rst", text, {"a": "xyz", "b": "b"}) == "+-----+---+\n| xyz | b |\n+-----+---+\n"


@pytest.mark.parametrize(
    "frame",
    [
        ".. py:function:: open(some, code)\n   :noindex:\n\n   @\n\n   :param x: @\n   :type x: some code",
        ".. versionchanged:: 1.2 @\n\n.. unknown::\n\n   some code",
        ".. toctree::\n   :caption: @\n\n   @ <some/code>\n   more/code",
        ".. glossary::\n\n   some term\n   other term\n      @",
    ],
)
def test_sphinx_directives(frame):
    assert translated("a.rst", frame.replace("@", "one two"), reverse) == frame.replace("@", "two one")


def test_a_paragraph_keeps_its_lines():
    assert translated("a.rst", ":f: aa bb\n  cc dd::\n\n    code", reverse) == ":f: dd cc\n  bb aa::\n\n    code"
    assert shown(read("a.rst", "A. Smith came\nhome.")) == ["A. Smith came home."]


def test_references_still_arrive():
    result = translated(
        "a.rst", "Set up\n======\n\nSee `Set up`_ and `the site`_ now\n\n.. _the site: x.html\n", reverse
    )
    tree = rst.parse(result)
    assert not list(tree.findall(nodes.problematic))
    links = [(link.astext(), link.get("refuri") or link["refid"]) for link in tree.findall(nodes.reference)]
    assert links == [("site the", "x.html"), ("up Set", "set-up")]


def test_a_quoted_star_is_text():
    assert translated("a.rst", 'a "*" b [*]_ c', reverse) == r'c [*]_ b "\*" a'


def test_markup_inside_a_word_gets_an_edge():
    assert (
        translated("a.rst", "The *file* names", {"The *file* names": "Die ⟦0⟧Datei⟦1⟧namen"}) == r"Die *Datei*\ namen"
    )


@pytest.mark.parametrize("frame", ["{}", "- {}", "{}\n====", "{}\n  b", "+---+\n| {} |\n+---+"])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\\`*_[]|:-+=># a1", ".. ", "::", "1. ", "a_", "----"]), min_size=1, max_size=6))
@example([": ", "a"])
@example(["+a"])
@example(["--a"])
@example(["/a"])
def test_translated_text_stays_text(frame, pieces):
    text = " ".join("".join(pieces).split()) or "b"
    result = translated("a.rst", frame.format("a"), {"a": text, "b": "b"})
    assert list(rst.units(result)) == list(rst.units(frame.format("a")))
    assert text in rst.parse(result).astext()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("+---+\n| a  |\n+---+", "line 2: has a malformed table"),
        ("==  ==\na   b", "no bottom border"),
        ("==  ==\naaaa b\n==  ==", "text between its columns"),
        ("- " * 101 + "a", "limit of 100 levels"),
    ],
)
def test_a_bad_file_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read("a.rst", text)

import pytest
import yaml
from support.documents import read, shown, translated

from termweave.errors import InputError, LimitError

RAILS = """\
# Ünïcode 😀 before the values
en:
  plain: Hello %{name} # a note
  single: 'It''s here'
  double: "Tab\\tstop"
  literal: |
    First line
    Second line

  folded: >-
    One long
    line
  list: [Yes please, "No"]
  base: &base
    shared: Shared
  copy:
    <<: *base
  kept: [1, true, ~, 2020-01-01, !custom words]
  symbol: :symbol
  date:
    order: [year, month]
    formats: {short: "%b %d"}
"""


def test_only_the_strings_and_the_language_change():
    expected = RAILS.replace("en:", "de:", 1).replace("Tab\\tstop", "TAB\\tSTOP").replace("long\n    line", "long line")
    for text in ("Hello", "It''s here", "First line", "Second line", "One long line", "Yes please", "No", "Shared"):
        expected = expected.replace(text, text.upper())
    assert translated("en.yml", RAILS) == expected
    assert read("en.yml", RAILS).source_language == "en"


def test_a_language_that_reads_as_false_is_quoted():
    assert yaml.safe_load(translated("en.yml", "en:\n  a: b\n", target="no")) == {"no": {"a": "B"}}


def test_a_plain_file_keeps_its_first_key():
    assert translated("en.yml", "app:\n  a: b\n---\n- c\n") == "app:\n  a: B\n---\n- C\n"


@pytest.mark.parametrize(
    "text",
    [
        "files:\n  one: One file\n  other: '%{count} files'\n",
        "files:\n  - other: '%{count} files'\n    one: One file\n",
        "files: {one: One file, other: '%{count} files'}",
    ],
)
def test_a_plural_gains_its_languages_forms(text):
    forms = yaml.safe_load(translated("en.yml", text, target="ru"))["files"]
    expected = {"one": "%{count} FILE", **dict.fromkeys(("few", "many", "other"), "%{count} FILES")}
    assert forms in (expected, [expected])


def test_a_choice_named_other_is_no_plural():
    assert translated("a.yml", "kind:\n  other: Other\n", target="ru") == "kind:\n  other: OTHER\n"


def test_a_translation_opens_no_tag_where_rails_trusts_it():
    result = translated("en.yml", "en:\n  a_html: x\n  a: x\n", {"x": "<i>"})
    assert yaml.safe_load(result) == {"de": {"a_html": "&lt;i>", "a": "<i>"}}


def test_no_object_is_built(tmp_path):
    assert shown(read("a.yml", f"a: !!python/object/apply:os.mkdir [!!binary '{tmp_path}/made']\nb: c")) == ["c"]
    assert not (tmp_path / "made").exists()


def test_an_alias_bomb_is_refused():
    levels = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(12))
    with pytest.raises(LimitError, match=r"line \d: its aliases expand to more than the limit"):
        read("a.yml", f"l0: &l0 lol\n{levels}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a: b\nc: "d\ne: f\n', "line 2: is not valid YAML"),
        ("a: b\nc: d: e\n", "line 2: is not valid YAML: mapping values"),
        ("a:\n\tb: c\n", "line 2: .*indented with a tab"),
        ("é: b\nc: \x07\n", "line 2: .*control character"),
        ("a: b\nc: &c [*c]\n", r"line 2: the alias \*c names no finished value"),
        ("en:\n  a: b\nfr:\n  a: c\n", r"line 3: holds several languages \(en, fr\)"),
    ],
)
def test_malformed(text, message):
    with pytest.raises(InputError, match=message):
        read("a.yml", text)

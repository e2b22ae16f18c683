import javaproperties
import pytest
from support.documents import read, shown, translated, write

from termweave.errors import InputError

TEXT = """\
# a = note \\
! another
a=one
b : two \\
    lines
c three
key\\ with\\=signs = caf\\u00e9
empty
save.mnemonic=s
"""


def test_every_kind_of_line():
    assert shown(read("a.properties", TEXT)) == ["one", "two lines", "three", "café"]
    result = translated("a.properties", TEXT)
    expected = {key: value.upper() for key, value in javaproperties.loads(TEXT).items()}
    assert javaproperties.loads(result) == expected | {"save.mnemonic": "s"}
    assert result.startswith("# a = note \\\n! another\na=ONE\nb : TWO LINES\n")


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"a=x", rb"a=\u00e4\ud83d\ude00"),
        ("#é\na=x".encode("latin-1"), b"#\xe9\n" + rb"a=\u00e4\ud83d\ude00"),
        ("#é\r\na=x".encode(), "#é\r\na=ä😀".encode()),
    ],
)
def test_letters_are_escaped_unless_the_file_is_plainly_utf8(data, expected):
    assert write(read("a.properties", data), {"x": "ä😀"}) == expected


def test_apostrophes_are_doubled_only_in_a_message_with_arguments():
    table = {"Open {0}": "l'ouvrir ⟦0⟧", "Open": "l'ouvrir"}
    assert translated("a.properties", "a=Open {0}\nb=Open", table) == "a=l''ouvrir {0}\nb=l'ouvrir"


def test_a_choice_is_translated_by_branch():
    text = "a={0,choice,0#no files|1#one file|1<{0} files}"
    assert translated("a.properties", text) == "a={0,choice,0#NO FILES|1#ONE FILE|1<{0} FILES}"


def test_a_broken_escape():
    with pytest.raises(InputError, match=r"line 2: \\u must be followed by four"):
        read("a.properties", "a=b\nc=C:\\users\n")

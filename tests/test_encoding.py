import io
import random

import pytest

from termweave import Glossary
from termweave.corpora.streams import split_lines
from termweave.encoding import XML_DECLARATION, assuming, decode, decode_stream
from termweave.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::UnicodeWarning")
TEXTS = ["é", "size;Größe\r\n", "It’s 5 €", "não;ação", '<meta charset="cp1252">für']
LEGACY = {
    "cp1251": "folder\tпапка\nfile\tфайл\n",
    "shift_jis": "folder\tフォルダー\n",
    "gbk": "请打开文件夹并选择一个文件。",
    "utf-16-le": "no mark",
    "iso2022_jp": "folder\tフォルダー\n",
    "cp1250": "key\tklíč\n",
}


class Trickle(io.BytesIO):
    """As a slow pipe, which cuts characters apart."""

    def read1(self, size):
        return super().read1(5)


def streamed(data, name, declaration=None):
    return "".join(decode_stream(Trickle(data), name, declaration))


@pytest.fixture(params=[decode, streamed])
def read(request):
    return request.param


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["", *TEXTS, *LEGACY.values()])
@pytest.mark.parametrize("named", [None, "cp1251"])
def test_unicode_needs_no_name_and_ignores_one(read, text, encoding, named):
    with assuming(named):
        assert read(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize("text", [*TEXTS, "plain\n" * 9 + "café"])
def test_a_guess_is_told_once(read, text):
    with pytest.warns(UnicodeWarning, match="a.txt: .* Windows-1252 was assumed") as told:
        assert read(text.encode("cp1252"), "a.txt") == text
    assert len(told) == 1


@pytest.mark.parametrize("encoding", LEGACY)
def test_a_named_encoding_is_taken(encoding):
    data = LEGACY[encoding].encode(encoding)
    with assuming(encoding):
        assert decode(data) == "".join(decode_stream(io.BytesIO(data), "a.txt")) == LEGACY[encoding]


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "cp1250"])
def test_a_glossary_is_loaded_in_a_named_encoding(tmp_path, encoding):
    (path := tmp_path / "terms.tsv").write_text(LEGACY[encoding], encoding)
    glossary = Glossary.load(path, source="en", target="de", encoding=encoding)
    assert "".join(f"{entry.source}\t{entry.targets[0]}\n" for entry in glossary) == LEGACY[encoding]


@pytest.mark.parametrize("encoding", LEGACY)
@pytest.mark.parametrize("times", [1, 50])
def test_an_unnamed_encoding_never_passes_in_silence(encoding, times):
    with pytest.raises((InputError, UnicodeWarning), match="--encoding"):
        decode(LEGACY[encoding].encode(encoding) * times, "terms.csv")


@pytest.mark.parametrize(
    "data",
    [
        *(LEGACY[name].encode(name) for name in ("cp1251", "shift_jis", "gbk", "utf-16-le")),
        random.Random(0).randbytes(300),
    ],
    ids=["cp1251", "shift_jis", "gbk", "utf-16-le", "noise"],
)
def test_what_cannot_be_read_is_refused(data):
    with pytest.raises(InputError, match="save it as UTF-8"):
        decode(data, "terms.csv")


@pytest.mark.parametrize("saved_as", ["koi8-r", "utf-8"])
def test_a_declaration_counts_unless_the_bytes_contradict_it(saved_as):
    text = '<?xml version="1.0" encoding="KOI8-R"?><a>папка</a>'
    with assuming("cp1251"):
        assert decode(text.encode(saved_as), "a.xml", XML_DECLARATION) == text


def test_bytes_that_the_named_encoding_lacks(read):
    with assuming("utf-8"), pytest.raises(InputError, match=r"a\.txt.*is not valid utf-8"):
        read("a\nGröße".encode("cp1252"), "a.txt")


@pytest.mark.parametrize("name", ["klingon", "zip", "a\0"])
def test_an_unknown_name(name):
    with pytest.raises(InputError, match="unknown encoding"), assuming(name):
        pass


@pytest.mark.parametrize(
    ("pieces", "lines"),
    [(["a\r", "\nb\r\n"], ["a", "b"]), (["a\r", "b\r"], ["a", "b"]), (["a\rb\n", "", "\nc"], ["a\rb", "", "c"])],
)
def test_lines_across_pieces(pieces, lines):
    assert [line for batch in split_lines(pieces, "a.txt") for line in batch] == lines

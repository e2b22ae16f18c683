import random

import pytest

from termweave.errors import InputError
from termweave.files import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "size;Größe\r\n", "It’s 5 €", "não;ação", '<meta charset="cp1252">für'])
def test_short_texts(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "data",
    [
        "folder\tпапка\nfile\tфайл\n".encode("cp1251"),
        "folder\tフォルダー\n".encode("shift_jis"),
        "请打开文件夹并选择一个文件。".encode("gbk"),
        "no mark".encode("utf-16-le"),
        random.Random(0).randbytes(300),
    ],
    ids=["cp1251", "shift_jis", "gbk", "utf-16-le", "noise"],
)
def test_what_cannot_be_read_is_refused(data):
    with pytest.raises(InputError, match="save it as UTF-8"):
        decode(data, "terms.csv")

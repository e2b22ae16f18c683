import io
import zipfile

import pytest

from termweave.errors import InputError, LimitError
from termweave.xml import open_zip, parse_xml


def test_a_documents_own_entities_are_expanded():
    assert parse_xml('<!DOCTYPE a [<!ENTITY name "Lumenbox">]><a>&name;</a>', "a.xml").text == "Lumenbox"


def test_another_file_is_never_read(tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    with pytest.raises(InputError, match=r"a\.xml, line 2"):
        parse_xml(f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]>\n<a>&e;</a>', "a.xml")


def test_multiplying_entities_and_deep_nesting_are_refused():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    for text in (f'<!DOCTYPE a [<!ENTITY e0 "text">{entities}]><a>&e9;</a>', "<a>" * 300 + "</a>" * 300, ""):
        with pytest.raises(InputError):
            parse_xml(text, "a.xml")


def test_an_archive_is_limited_by_its_unpacked_size():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a", bytes(5000))
    assert open_zip(data.getvalue(), "a.zip", 5000).read("a") == bytes(5000)
    with pytest.raises(LimitError):
        open_zip(data.getvalue(), "a.zip", 4999)

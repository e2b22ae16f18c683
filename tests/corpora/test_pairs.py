import gzip

import pytest

from termweave.corpora import read_pairs, streams
from termweave.errors import InputError, LimitError

PAIRS = [("Open the door.", "Öffne die Tür."), ("It costs 5 €.", "Es kostet 5 €.")]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


def tmx(*units, declared="UTF-8"):
    body = "".join(
        "<tu>" + "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit.items()) + "</tu>\n"
        for unit in units
    )
    return f'<?xml version="1.0" encoding="{declared}"?>\n<tmx version="1.4"><header/><body>\n{body}</body></tmx>'


@pytest.fixture
def read(tmp_path):
    def read(files, source="en", target="de"):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_pairs([tmp_path / name for name in files], source, target))

    return read


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_parallel_files_as_people_save_them(read, encoding, newline):
    english, german = (newline.join(side).encode(encoding) for side in zip(*PAIRS, strict=True))
    assert read({"a.en": english, "a.de.gz": gzip.compress(german)}) == PAIRS


def test_only_a_line_feed_ends_a_line(read):
    assert read({"a.en": "one\rmore\u2028still\n\nthree\n\n", "a.de": "eins\nzwei\ndrei"}) == [
        ("one more still", "eins"),
        ("", "zwei"),
        ("three", "drei"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Open the door.\tÖffne die Tür.\tCC-BY\n\nIt costs 5 €.\tEs kostet 5 €.\n",
        "My corpus\t\n\nid\tGerman\ten-US\n1\tÖffne die Tür.\tOpen the door.\n2\tEs kostet 5 €.\tIt costs 5 €.\n",
        '"en"\t"de"\n"Open the door."\t"Öffne die Tür."\n"It costs 5 €."\t"Es kostet 5 €."\n',
        'en\tde\n"Open\nthe door."\tÖffne die Tür.\nIt costs 5 €.\t"Es kostet\t5 €."\n',
        "Target\tSource\nÖffne die Tür.\tOpen the door.\nEs kostet 5 €.\tIt costs 5 €.\n",
    ],
)
def test_tsv_columns(read, text):
    assert read({"a.tsv": text}) == PAIRS


def test_tsv_keeps_quotation_marks_but_undoes_a_spreadsheets(read):
    assert read({"a.tsv": '"Go\t"Geh"\n"Say ""hi"""\tx\nalone\n'}) == [
        ('"Go', '"Geh"'),
        ('Say "hi"', "x"),
        ("alone", ""),
    ]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_tmx_in_any_encoding(read, encoding):
    assert read({"a.tmx": tmx(*({"DE-de": de, "EN_us": en} for en, de in PAIRS)).encode(encoding)}) == PAIRS


def test_tmx_in_a_declared_encoding(read):
    text = tmx({"en": "Door", "ru": "Дверь"}, declared="KOI8-R")
    assert read({"a.tmx": text.encode("koi8-r")}, target="ru") == [("Door", "Дверь")]


@pytest.mark.parametrize(("target", "expected"), [("fr", "France"), ("fr-CA", "Canada"), ("en-GB", "colour")])
def test_tmx_takes_the_closest_variant(read, target, expected):
    unit = {"en-GB": "colour", "en-US": "color", "fr-CA": "Canada", "fr-FR": "France"}
    assert read({"a.tmx": tmx(unit)}, "en-US", target) == [("color", expected)]


def test_tmx_drops_markup_and_keeps_placeholders(read):
    english = '<bpt i="1">&lt;b></bpt>Op<ept i="1">&lt;/b></ept>en<ph>&lt;br></ph><hi>all</hi> <ph>%s</ph><!-- c -->.'
    german = "&lt;f0>Alle&lt;/f0> &amp;quot;öffnen&amp;quot;<ph>{\\pict}</ph>"
    assert read({"a.tmx": tmx({"en": english, "de": german})}) == [("Open all %s.", 'Alle "öffnen"')]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.en": "a\nb\nc\n", "a.de": "a\n"}, r"a.en: has 3 lines but .*a.de has 1"),
        ({"a.en": "a\nb\n"}, "no tab-separated columns"),
        ({"a.en": "a\n", "b.tmx": ""}, "has no partner"),
        ({"a.tsv": "en\tfr\ndoor\tporte\n"}, "no column for de; its header names en, fr"),
        ({"a.tsv": "1\tdoor\tTür\n2\tcat\tKatze\n"}, "add a header row"),
        ({"a.tmx": tmx({"en": "a", "fr-FR": "b"})}, "no unit in both en and de; it holds en, fr-fr"),
        ({"a.tmx": tmx({"en": "a & b", "de": "c"})}, "line 3: is not well-formed"),
        ({"a.tmx": "<html/>"}, "root element is <html>"),
        ({"a.tsv.gz": gzip.compress(b"a\tb\n" * 99)[:-9]}, "damaged gzip"),
    ],
)
def test_faults_are_named(read, files, message):
    with pytest.raises(InputError, match=message):
        read(files)


def test_an_encoding_that_changes_late_is_not_misread(read, monkeypatch):
    monkeypatch.setattr("termweave.encoding._CHUNK", 64)
    with pytest.raises(InputError, match="mixes encodings near"):
        read({"a.tsv": "door\tTür\n".encode() * 20 + "door\tTür\n".encode("cp1252")})


def test_an_endless_line_is_refused(read):
    with pytest.raises(LimitError, match="line 2"):
        read({"a.tsv": "a\tb\n" + "x" * (streams.LONGEST_LINE + 1)})


CATALOGUE = """msgid ""
msgstr "Language: de\\n"

msgid "&Open <b>%s</b>"
msgstr "<b>%s</b> &öffnen"

#, fuzzy
msgid "Draft"
msgstr "Entwurf"

msgid "Empty"
msgstr ""
"""


def test_a_catalogue_gives_its_reviewed_translations_in_either_direction(read):
    assert read({"a.po": CATALOGUE}) == [("Open %s", "%s öffnen")]
    assert read({"a.po": CATALOGUE}, "de", "en") == [("%s öffnen", "Open %s")]
    with pytest.raises(InputError, match="into de, not between en and fr"):
        read({"a.po": CATALOGUE}, "en", "fr")


def test_xliff_gives_its_reviewed_translations(read):
    unit = '<trans-unit><source>A <g id="1">door</g></source><target state="{}">Eine Tür</target></trans-unit>'.format
    body = unit("final") + unit("needs-review-translation")
    text = f'<xliff version="1.2"><file source-language="en-US" target-language="de"><body>{body}</body></file></xliff>'
    assert read({"a.xlf": text}) == [("A door", "Eine Tür")]

import io
import zipfile

import docx
import pytest
from support.documents import read, reverse, shown, write

from termweave.documents.formats.office import package
from termweave.errors import InputError, LimitError

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def archive(**parts):
    kinds = {"document": "document.main"}
    prefix = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    types = "".join(f'<Override PartName="/{n}.xml" ContentType="{prefix}.{kinds.get(n, n)}+xml"/>' for n in parts)
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("[Content_Types].xml", f"<Types>{types}</Types>")
        for name, body in parts.items():
            file.writestr(f"{name}.xml", f"<w:{name} {NAMESPACE}>{body}</w:{name}>")
    return data.getvalue()


def run(text, properties=""):
    return f'<w:r>{properties and f"<w:rPr>{properties}</w:rPr>"}<w:t xml:space="preserve">{text}</w:t></w:r>'


def field(instruction, result):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    return f"{mark('begin')}<w:r><w:instrText>{instruction}</w:instrText></w:r>{mark('separate')}{result}{mark('end')}"


def test_a_real_document_keeps_its_formatting():
    original = docx.Document()
    paragraph = original.add_paragraph("Press ", style="List Bullet")
    paragraph.add_run("the red").bold = True
    paragraph.add_run(" button").bold = True
    paragraph.add_run(" now")
    original.add_table(1, 1).cell(0, 0).text = "In a cell"
    original.sections[0].header.paragraphs[0].text = "On top"
    original.save(data := io.BytesIO())
    table = {"Press <b>the red button</b> now": "Jetzt ⟦0⟧<rot>⟦1⟧ & los", "In a cell": "Zelle", "On top": "Oben"}
    result = docx.Document(io.BytesIO(write(read("a.docx", data.getvalue()), table)))
    assert [(run.text, run.bold) for run in result.paragraphs[0].runs] == [
        ("Jetzt ", None),
        ("<rot>", True),
        (" & los", None),
    ]
    assert result.paragraphs[0].style.name == "List Bullet"
    assert result.tables[0].cell(0, 0).text == "Zelle"
    assert result.sections[0].header.paragraphs[0].text == "Oben"
    assert 'w:lang w:val="de-DE"' in result.styles.element.xml


LINK = '<w:hyperlink w:anchor="x">{}</w:hyperlink>'.format
BOX = "<w:r><w:drawing><wp:docPr id='1' descr='{}'/><w:p>{}</w:p></w:drawing></w:r>".format
NOTE = '<w:r><w:footnoteReference w:id="1"/></w:r>'
DELETED = "<w:del><w:r><w:delText>old words</w:delText></w:r></w:del>"
SUBSCRIPT = run("2", '<w:vertAlign w:val="subscript"/>')
CODE = run("x y", '<w:rStyle w:val="VerbatimChar"/>')


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (run("a ") + LINK(run("b c", "<w:u/>")), LINK(run("c b", "<w:u/>")) + run(" a")),
        (run("a ") + field("HYPERLINK x", run("b c")), field("HYPERLINK x", run("c b")) + run(" a")),
        (run("a ") + field("DATE", run("1 May")), field("DATE", run("1 May")) + run(" a")),
        (run("a b") + NOTE + DELETED, run("b a") + NOTE + DELETED),
        (run("a ") + BOX("b c", run("d e")), BOX("c b", run("e d")) + run(" a")),
        (run("wo") + '<w:proofErr w:type="spellEnd"/>' + run("rd a", "<w:noProof/>"), run("a word")),
        (
            run("a ") + run("b ", "<w:u/>") + run("c", "<w:i/><w:u/>"),
            run("c", "<w:i/><w:u/>") + run(" ", "<w:u/>") + run("b", "<w:u/>") + run(" a"),
        ),
        (run("a H") + SUBSCRIPT + run("O"), run("H") + SUBSCRIPT + run("O a")),
        (run("a ") + CODE, CODE + run(" a")),
        ("<w:r><w:t>a b</w:t><w:tab/><w:t>c d</w:t></w:r>", run("b a") + "<w:r><w:tab/></w:r>" + run("d c")),
    ],
)
def test_codes_follow_their_words(content, expected):
    paragraph = '<w:p><w:pPr><w:jc w:val="center"/></w:pPr>{}</w:p>'.format
    result = write(read("a.docx", archive(document=paragraph(content))), reverse)
    assert zipfile.ZipFile(io.BytesIO(result)).read("document.xml").decode() == (
        f"<w:document {NAMESPACE}>{paragraph(expected)}</w:document>"
    )


def test_every_part_with_text_is_covered():
    names = ["document", "header", "footer", "footnotes", "endnotes", "comments"]
    data = archive(**{name: f"<w:p>{run(name)}</w:p>" for name in reversed(names)})
    document = read("a.docx", data)
    assert shown(document) == names
    assert document.write([None] * len(names)) == data


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"plain text", "not a zip archive"),
        (b"\xd0\xcf\x11\xe0", "has a password or is an old .doc"),
        (archive(header=""), "no main part"),
        (archive(document="\n<w:p>"), "a.docx, document.xml, line 2: is not well-formed"),
    ],
)
def test_malformed(data, message):
    with pytest.raises(InputError, match=message):
        read("a.docx", data)


@pytest.mark.parametrize("limit", ["LARGEST_UNPACKED", "LARGEST_XML"])
def test_an_archive_that_unpacks_too_far_is_refused(monkeypatch, limit):
    monkeypatch.setattr(package, limit, 1 << 20)
    with pytest.raises(LimitError, match="limit of 1 MiB"):
        read("a.docx", archive(document=" " * (1 << 20)))

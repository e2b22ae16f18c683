"""The least that makes an Office file."""

import io
import zipfile


def package(parts, others=None):
    """`parts` are by the end of their content type, and are named 0.xml, 1.xml and so on."""
    types = "".join(f'<Override PartName="/{n}.xml" ContentType="{kind}+xml"/>' for n, kind in enumerate(parts))
    members = {f"{number}.xml": text for number, text in enumerate(parts.values())}
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in {"[Content_Types].xml": f"<Types>{types}</Types>", **members, **(others or {})}.items():
            archive.writestr(name, text)
    return data.getvalue()


def presentation(slide):
    return package({"presentationml.presentation.main": "<p/>", "presentationml.slide": f"<p:sld>{slide}</p:sld>"})


def workbook(*strings, cells=""):
    """Its one row has a cell for each shared string, and then `cells`."""
    shared = "".join(f'<c t="s"><v>{number}</v></c>' for number in range(len(strings)))
    parts = {
        "spreadsheetml.sheet.main": '<workbook xmlns:r="r"><sheets><sheet name="Tab" r:id="a"/></sheets></workbook>',
        "spreadsheetml.sharedStrings": f"<sst>{''.join(f'<si>{item}</si>' for item in strings)}</sst>",
        "spreadsheetml.worksheet": f"<worksheet><sheetData><row>{shared}{cells}</row></sheetData></worksheet>",
    }
    return package(parts, {"_rels/0.xml.rels": '<Relationships><Relationship Id="a" Target="2.xml"/></Relationships>'})


def member(data, name):
    return zipfile.ZipFile(io.BytesIO(data)).read(name).decode()

import io

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from support.documents import read, reverse, shown, write
from support.office import member, package, presentation

from termweave.errors import InputError


def run(text, attributes=""):
    return f"<a:r><a:rPr{attributes}/><a:t>{text}</a:t></a:r>"


def test_a_real_presentation():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    paragraph = slide.shapes.title.text_frame.paragraphs[0]
    for text in ("See ", "our site", " now"):
        paragraph.add_run().text = text
    paragraph.runs[1].hyperlink.address = "https://example.org/"
    slide.shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0).text = "In a cell"
    slide.notes_slide.notes_text_frame.text = "A note"
    numbers = CategoryChartData()
    numbers.categories = ["North"]
    numbers.add_series("Sales", [1])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, numbers).chart.chart_title.text_frame.text = "By region"
    deck.save(data := io.BytesIO())

    document = read("a.pptx", data.getvalue())
    assert shown(document) == ["See <a>our site</a> now", "In a cell", "A note", "By region", "Sales", "North"]
    assert document.write([None] * 6) == data.getvalue()
    slide = pptx.Presentation(io.BytesIO(write(document))).slides[0]
    title, table, chart = slide.shapes
    runs = [(one.text, one.hyperlink.address) for one in title.text_frame.paragraphs[0].runs]
    assert runs == [("SEE ", None), ("OUR SITE", "https://example.org/"), (" NOW", None)]
    assert table.table.cell(0, 0).text == "IN A CELL"
    assert slide.notes_slide.notes_text_frame.text == "A NOTE"
    assert list(chart.chart.plots[0].categories) == ["NORTH"]


def test_slides_come_in_their_order():
    deck = pptx.Presentation()
    for title in (titles := [f"Slide {number}" for number in range(11)]):
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    deck.save(data := io.BytesIO())
    assert shown(read("a.pptx", data.getvalue())) == titles


FIELD = '<a:fld id="1" type="slidenum"><a:t>Nr</a:t></a:fld>'
LARGE, BOLD = ' sz="900"', ' sz="900" b="1"'


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (run("a ", LARGE) + run("bb cc", BOLD), run("cc bb", BOLD) + run(" a", LARGE)),
        (run("wo", ' lang="en-US"') + run("rd a", ' lang="en-US" err="1" dirty="0"'), run("a word", ' lang="de-DE"')),
        (run("a ") + FIELD, FIELD + run(" a")),
        (run("a b") + "<a:br/>" + run("c d"), run("b a") + "<a:br/>" + run("d c")),
        (run("a m") + run("2", ' baseline="30000"'), run("m") + run("2", ' baseline="30000"') + run(" a")),
    ],
)
def test_formatting_follows_its_words(content, expected):
    paragraph = '<a:p><a:pPr lvl="1"/>{}<a:endParaRPr/></a:p>'.format
    result = write(read("a.pptx", presentation(paragraph(content))), reverse)
    assert member(result, "1.xml") == f"<p:sld>{paragraph(expected)}</p:sld>"


def test_alternative_text_smartart_comments_and_a_layouts_own_words():
    shape = "<p:sp><p:nvSpPr><p:nvPr>{}</p:nvPr></p:nvSpPr><a:p>{}</a:p></p:sp>".format
    layout = shape('<p:ph type="title"/>', run("prompt")) + shape('<p:ph type="ftr"/>', run("footer"))
    parts = {
        "presentationml.presentation.main": "<p:presentation/>",
        "presentationml.slide": '<p:sld><p:cNvPr id="1" name="Picture" descr="picture"/></p:sld>',
        "presentationml.comments": "<p:cmLst><p:cm><p:text>comment</p:text></p:cm></p:cmLst>",
        "presentationml.slideLayout": f"<p:sldLayout>{layout}{shape('', run('motto'))}</p:sldLayout>",
        "drawingml.diagramData": f"<dgm:dataModel><a:p>{run('step')}</a:p></dgm:dataModel>",
    }
    assert shown(read("a.pptx", package(parts))) == ["picture", "comment", "footer", "motto", "step"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\xd0\xcf\x11\xe0", "has a password or is an old .ppt"),
        (package({"wordprocessingml.document.main": "<a/>"}), "is not a PowerPoint presentation"),
        (presentation("\n<a:p>"), "a.pptx, 1.xml, line 2: is not well-formed"),
        (presentation("<a>" * 101 + "</a>" * 101), "limit of 100 levels"),
    ],
    ids=range(4),
)
def test_malformed(data, message):
    with pytest.raises(InputError, match=message):
        read("a.pptx", data)

import pytest
from support.documents import read, shown, translated

from termweave.errors import InputError

RESOURCES = """\
<root>
  <resheader name="resmimetype"><value>text/microsoft-resx</value></resheader>
  <data name="Greeting" xml:space="preserve"><value>{}</value><comment>A note</comment></data>
  <data name="Icon" type="System.Resources.ResXFileRef, System.Windows.Forms"><value>icon.png;Bitmap</value></data>
  <data name="Blob" mimetype="application/x-microsoft.net.object.binary.base64"><value>AAEAAAD</value></data>
  <data name="&gt;&gt;button.Name"><value>button</value></data>
  <data name="Panel.Visibility"><value>Collapsed</value></data>
  <data name="Brand"><value>Nightly</value><comment>{{Locked}}</comment></data>
  <metadata name="tip.TrayLocation"><value>left</value></metadata>
</root>
"""


@pytest.mark.parametrize(
    ("source", "segment", "translation", "expected"),
    [
        ("Hello {0:N2} &amp; bye", "Hello {0:N2} & bye", "⟦0⟧ {x} <y>", "{0:N2} {{x}} &lt;y&gt;"),
        ("&amp;Save as", "Save as", "Als Datei speichern", "Als Datei &amp;speichern"),
        ("_Save as", "Save as", "Als Datei speichern", "Als Datei _speichern"),
    ],
)
def test_only_text_for_people_is_translated(source, segment, translation, expected):
    assert shown(read("a.resx", RESOURCES.format(source))) == [segment]
    assert translated("a.resx", RESOURCES.format(source), {segment: translation}) == RESOURCES.format(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [("<resources/>", "its root element is <resources>"), ("<root>\n<data/></root>", "line 2: <data> has no name")],
)
def test_malformed(text, message):
    with pytest.raises(InputError, match=message):
        read("a.resx", text)

from termweave.corpora.proposals import propose, spaced
from termweave.glossary.readers.delimited import format_row


def aligned(source, target, links=None):
    source, target = source.split(), target.split()
    return source, target, links or [(index, index) for index in range(len(source))]


def test_forms_are_counted_together_and_function_words_left_out():
    pairs = [
        aligned("the Invoices.", "die Rechnungen."),
        aligned("the _invoice %s", "die _Rechnung %s"),
        aligned("the invoice %s", "die Faktura %s"),
        aligned("the invoice", "die Rechnung"),
        aligned("a credit card", "eine Kreditkarte", [(0, 0), (1, 1), (2, 1)]),
        aligned("(credit cards)", "(Kreditkarten)", [(0, 0), (1, 0)]),
    ]
    found = [(p.source, p.target, p.count, p.agreement) for p in propose(pairs, "en", "de")]
    assert sorted(found) == [("credit card", "Kreditkarte", 2, 1), ("invoice", "Rechnung", 3, 0.75)]


def test_a_script_without_spaces():
    pair = aligned("the folder", spaced("文件夹。", "zh"), [(1, 0), (1, 1), (1, 2)])
    assert [(p.source, p.target) for p in propose([pair] * 2, "en", "zh")] == [("folder", "文件夹")]


def test_no_cell_is_a_formula():
    assert format_row(["=1+1", " @x", "a,b"], ",") == "'=1+1,'@x,\"a,b\"\n"

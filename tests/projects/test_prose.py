"""Sync for documents of paragraphs."""

import docx
import pytest

PAGE = (
    "# Getting started\n\nFirst charge the battery.\n\n"
    "1. Open the lid.\n2. Press the button.\n\n```sh\n# scan\nscan --all\n```\n"
)


@pytest.fixture
def site(folder):
    folder.configure("docs/**/*.md", "docs/{lang}/**/*.md")
    folder["docs/start.md"] = PAGE
    folder.settle()
    return folder


def test_one_changed_paragraph_leaves_the_others_as_people_edited_them(site):
    site.replace("docs/de/start.md", "FIRST CHARGE THE BATTERY.", "Laden Sie *zuerst*\nden Akku.\n\nNur in der EU.")
    site.replace("docs/de/start.md", "# scan", "# scannen")
    edited = site["docs/de/start.md"]
    site.replace("docs/start.md", "the lid", "the cover")
    site.replace("docs/start.md", "--all", "--every")
    assert site.settle() == ["Open the cover."]
    assert site["docs/de/start.md"] == edited.replace("THE LID", "THE COVER").replace("--all", "--every")
    site.replace("docs/start.md", "First charge the battery.", "First charge the battery.\n\nIt takes two hours.")
    assert site.settle() == ["It takes two hours."]
    assert (site.faults(), site.warnings, "Nur in der EU." in site["docs/de/start.md"]) == ([], [], True)


def test_the_sources_markup_goes_around_a_persons_words(site):
    site.replace("docs/de/start.md", "PRESS THE BUTTON.", "Drücken Sie die Taste.")
    site.replace("docs/start.md", "1. Open the lid.\n2.", "1.")
    site.replace("docs/start.md", "# Getting", "## Getting")
    assert site.settle() == []
    assert site["docs/de/start.md"].startswith(
        "## GETTING STARTED\n\nFIRST CHARGE THE BATTERY.\n\n1. Drücken Sie die Taste.\n\n```"
    )


def test_where_both_change_the_same_markup_the_old_file_is_kept(site):
    site.replace("docs/de/start.md", "# scan", "# scannen")
    edited = site["docs/de/start.md"]
    site.replace("docs/start.md", "# scan", "# scan all")
    site.settle()
    assert (site["docs/de/start.md.~1~"], "# scan all" in site["docs/de/start.md"]) == (edited, True)
    assert "start.md.~1~" in site.warnings[0]


def test_an_older_translation_is_aligned_with_its_source(folder):
    folder.configure("start.md", "start.{lang}.md")
    folder["start.md"] = PAGE.replace("1. Open", "It takes 2 hours, as `status` shows.\n\n1. Open")
    german = (
        "# Erste Schritte\r\n\r\nLaden Sie zuerst den Akku.\r\n\r\n"
        "1. Öffnen Sie den Deckel.\r\n2. Drücken Sie die Taste.\r\n"
    )
    folder["start.de.md"] = german
    assert folder.settle() == ["It takes 2 hours, as `status` shows."]
    assert "has 4 paragraphs and its source 5" in folder.warnings[0]
    assert folder["start.de.md"] == german.replace("1. Ö", "IT TAKES 2 HOURS, AS `status` SHOWS.\r\n\r\n1. Ö")


def test_a_paragraph_moves_to_another_page(site):
    site.replace("docs/de/start.md", "FIRST CHARGE THE BATTERY.", "Laden Sie **zuerst** den Akku.")
    site.replace("docs/start.md", "First charge the battery.\n\n", "")
    site["docs/power/battery.md"] = "> First charge the battery.\n"
    assert site.settle() == []
    assert site["docs/de/power/battery.md"] == "> Laden Sie **zuerst** den Akku.\n"


def test_a_heading_keeps_the_anchor_that_another_page_links_to(folder):
    folder.configure("en/*.md", "{lang}/")
    folder["en/a.md"], folder["en/b.md"] = "# Set up\n\nText.\n", "See [this](a.md#set-up).\n"
    folder.settle()
    folder.replace("en/a.md", "# Set up", "## Set up")
    folder.settle()
    assert (folder["de/a.md"], folder.faults(), folder.warnings) == ('## SET UP<a id="set-up"></a>\n\nTEXT.\n', [], [])


def test_html_keeps_its_language_and_translates_attributes(folder):
    folder.configure("en.html", "{lang}.html")
    folder["en.html"] = (
        '<html lang="en"><body>\n<p>See <img alt="a cat" src="a.png"> here</p>\n<p>Bye now</p>\n</body></html>'
    )
    folder.settle()
    folder.replace("de.html", "BYE NOW", "Tschüss")
    folder.replace("en.html", "a cat", "a dog")
    folder.replace("en.html", "<p>Bye", '<p class="end">Bye')
    folder.settle()
    assert folder["de.html"] == (
        '<html lang="de"><body>\n<p>SEE <img alt="A DOG" src="a.png"> HERE</p>\n'
        '<p class="end">Tschüss</p>\n</body></html>'
    )


def test_a_word_file_that_a_person_has_saved_keeps_their_work(folder):
    folder.configure("en.docx", "{lang}.docx")
    source = docx.Document()
    for text in ("Open the lid.", "Press the button."):
        source.add_paragraph(text)
    source.save("en.docx")
    folder.sync()
    translation = docx.Document("de.docx")
    translation.paragraphs[0].text = "Öffnen Sie den "
    translation.paragraphs[0].add_run("Deckel").bold = True
    translation.save("de.docx")
    source.paragraphs[1].text = "Press the green button."
    source.save("en.docx")
    assert folder.sync() == ["Press the green button."]
    first, second = docx.Document("de.docx").paragraphs
    assert (first.text, first.runs[1].bold, second.text) == ("Öffnen Sie den Deckel", True, "PRESS THE GREEN BUTTON.")

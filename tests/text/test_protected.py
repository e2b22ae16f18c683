import pytest

from termweave.text.protected import WORD_MARK, codes, is_unnumbered, placeholders


def found(text):
    return [text[slice(*span)] for span, mark in placeholders(text) if mark == WORD_MARK]


@pytest.mark.parametrize(
    "kept",
    [
        *(
            "%s",
            "%d",
            "%1$S",
            "%@",
            "%2$@",
            "%.2f",
            "%lld",
            "%-5s",
            "%(day)s",
            "%%",
            "%1",
            "%NAME%",
            "%{count}",
            "%<n>d",
        ),
        *("{name}", "{0}", "{}", "{{folder.title}}", "${name}", "{ $name }", "{ -brand-short-name }", "$user", "~a"),
        *(
            "[X15X]",
            "&brandName;",
            "&#160;",
            "`make all`",
            "$t(menu.open)",
            "{n, plural, one {# file} other {# files}}",
        ),
        *("https://example.org/a?b=1#c", "www.example.org", "https://example.org/wiki/Tag_(x)", "help@example.org"),
        *("/etc/hosts", "~/.config/app", "../lib", r"C:\Program Files\App\a.exe", r"\\server\share", "src/main.py"),
    ],
)
@pytest.mark.parametrize("frame", ["Use {} now", "({})", "See {}.", "{}"])
def test_what_is_kept_whole(kept, frame):
    assert found(frame.format(kept)) == [kept]


@pytest.mark.parametrize(
    "text",
    ["50% of all", "a 20%-off sale", "100%sure", "and/or", "km/h", "on 1/2/2020", "costs $5", "R&D; more", "~5 km"],
)
def test_ordinary_text_is_not_kept(text):
    assert found(text) == []


@pytest.mark.parametrize(
    "code", ["4.12.x", "5.0.3", "v2", "1.2.0-rc.1", "B7", "x86_64", "user_id", "ISO-9001", "app.yaml", "--force"]
)
def test_codes(code):
    text = f"Take {code}."
    assert [text[slice(*span)] for span in codes(text)] == [code]


def test_numbers_and_abbreviations_are_no_codes():
    assert not list(codes("On the 3rd, e.g. at 10am, 1,000 people in the U.S. ran 3.5 km or 5km, as in the 1990s."))


def test_which_placeholders_depend_on_their_order():
    assert [is_unnumbered(one) for one in ("%s", "%.1f", "{}", "%1$s", "%(n)s", "{0}", "%%")] == [True] * 3 + [
        False
    ] * 4

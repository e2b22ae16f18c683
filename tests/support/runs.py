"""Long runs of one kind of character, on which a careless pattern takes quadratic time."""

UNITS = [
    *" \t\n\r\u00a0\u200b\u0301aAé1٣文한🎉_-–.,;:!?…'\"“«()[]{}<>%$&#@*`~|/\\=+^",
    *[
        "a ",
        "A ",
        "a, ",
        "A. ",
        "a-",
        "a.",
        "a_",
        "a/",
        "1 ",
        "1.",
        " - ",
        "%s",
        "{a}",
        "<b>",
        "<a ",
        "</b>",
        "&a",
        "\\n",
    ],
    *["folder ", "a\n", "a,b\n", "a\tb\n", "👩‍", "http://"],
]
FRAMES = ["Open{}it", "{}", "Open it.{}", "{} Open the folder"]

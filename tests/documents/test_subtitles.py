import pysubs2
import pytest
from support.documents import read, reverse, shown, translated, write

from termweave import documents
from termweave.errors import InputError
from termweave.text.markup import flatten


def srt(*texts, gap=1):
    times = (f"00:00:{n * (1 + gap):02},000 --> 00:00:{n * (1 + gap) + 1:02},000" for n in range(len(texts)))
    return "".join(f"{n}\n{time}\n{text}\n\n" for n, (time, text) in enumerate(zip(times, texts, strict=True), 1))


def vtt(*texts):
    return "WEBVTT\n\nNOTE a remark\n\nSTYLE\n::cue { color: red }\n\n" + srt(*texts).replace(",000", ".000")


@pytest.mark.parametrize(
    ("cues", "table", "expected"),
    [
        (
            ["When it rains", "we all stay in."],
            {"When it rains we all stay in.": "Wenn es stark regnet, bleiben wir drinnen."},
            ["Wenn es stark regnet,", "bleiben wir drinnen."],
        ),
        (
            ["{\\an8}<i>I see the...</i>", "<i>...old house.</i>"],
            {"I see the old house.": "Ich sehe das alte Haus."},
            ["{\\an8}<i>Ich sehe...</i>", "<i>...das alte Haus.</i>"],
        ),
        (
            ["It <b>was very</b>", "cold then."],
            {"It <b>was very</b> cold then.": "Da ⟦0⟧war es sehr, sehr kalt draußen⟦1⟧."},
            ["Da <b>war es sehr,</b>", "<b>sehr kalt draußen</b>."],
        ),
        (
            ["- Yes?\n- No,\nnot now."],
            {"Yes?": "Ja?", "No, not now.": "Nein, jetzt nicht."},
            ["- Ja?\n- Nein,\njetzt nicht."],
        ),
        (["Thank", "you."], {"Thank you.": "Danke."}, ["Danke.", "Danke."]),
        (
            ["Go."],
            {"Go.": "Bitte gehen Sie jetzt sofort aus diesem Zimmer."},
            ["Bitte gehen Sie jetzt\nsofort aus diesem Zimmer."],
        ),
        (["Go."], {"Go.": "<b>a\n\n--> b"}, ["‹b›a → b"]),
    ],
)
def test_sentences_are_translated_whole_and_divided(cues, table, expected):
    result = translated("a.srt", srt(*cues), table)
    assert result == srt(*expected)
    assert len(pysubs2.SSAFile.from_string(result)) == len(cues)


def test_a_language_without_spaces_is_divided_between_characters():
    table = {"When it rains we stay in.": "雨が降ると、家にいます。"}
    assert translated("a.srt", srt("When it rains", "we stay in."), table, target="ja") == srt(
        "雨が降ると、", "家にいます。"
    )


def test_a_pause_or_another_speaker_ends_a_sentence():
    assert shown(read("a.srt", srt("a", "b", gap=9))) == ["a", "b"]
    assert shown(read("a.vtt", vtt("<v Ann>a", "<v Ann>b", "<v Bo>c", "- d", "[e]", "f"))) == [
        "a b",
        "c",
        "d",
        "[e]",
        "f",
    ]


def test_webvtt_keeps_its_blocks_escapes_and_rising_times():
    text = vtt("<v Ann>a &amp; <c.x>b</c>.", "a <00:00:02.100>b <00:00:02.500>c")
    expected = vtt("<v Ann>.<c.x>b</c> &amp; a", "c<00:00:02.100> b<00:00:02.500> a")
    assert translated("a.vtt", text, reverse) == expected


def test_missing_and_stray_blank_lines_are_read_as_players_do():
    text = srt("a.", "b.\n\nc.").replace("a.\n\n", "a.\n")
    assert translated("a.srt", text) == text.upper()


def test_a_translation_is_paired_however_it_groups_its_cues():
    pairs = documents.pair(read("a.srt", srt("a", "b.", "c.\nd.")), read("b.srt", srt("x.", "y.", "z")))
    assert [(flatten(pair.text), flatten(pair.target)) for pair in pairs] == [("a b.", "x. y."), ("c. d.", "z")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.srt", srt("a", "b").replace("02,000 -->", "02,000 ->"), "line 6: .*can't read the times"),
        ("a.srt", srt("a") + "2\nb\n", "line 6: .*has no times"),
        ("a.srt", "Just text", "line 1: .*has no times"),
        ("a.vtt", srt("a"), "doesn't start with WEBVTT"),
    ],
)
def test_malformed(name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


def test_rolling_captions_with_a_line_of_one_space():
    cues = "00:01.000 --> 00:02.000\n \na b\n\n00:02.000 --> 00:03.000\na b\nc<00:02.500><c> d</c>\n"
    document = read("a.vtt", f"WEBVTT\nKind: captions\nLanguage: en-US\n\n{cues}")
    assert shown(document) == ["a b", "a b", "c<00:02.500><c> d</c>"]
    assert document.source_language == "en-US"
    assert b"\nLanguage: de\n" in write(document)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("10:30 --> tea", "10:30 --> TEA"), ("Go --> on", "GO --> ON"), (r"a\hb,\Nc d", r"A B,\NC D")],
)
def test_arrows_and_escapes_in_dialogue(text, expected):
    cue = "1\n00:00:01,000 --> 00:00:02,000\n{}\n"
    assert translated("a.srt", cue.format(text)) == cue.format(expected)


@pytest.mark.parametrize("header", ["WEBVTT\nlanguage:{}", "WEBVTT Kind: captions; Language: {}"])
def test_the_declared_language_in_any_spelling(header):
    frame = header + "\n\n00:01.000 --> 00:03.000\n{}\n"
    assert translated("a.vtt", frame.format("en", "go")) == frame.format("de", "GO")


def test_dialogue_may_start_with_times_of_day():
    frame = "1\n00:00:01,000 --> 00:00:04,000\n10:30 --> 11:00 {}\n"
    assert translated("a.srt", frame.format("is lunch")) == frame.format("IS LUNCH")

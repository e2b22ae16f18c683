"""Whatever a model writes, a language's edits stay inside the text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termweave.alignment.links import words
from termweave.languages import language_of
from termweave.languages.grammar import Gender, Slot, Use

MARKS = [*",.:()-\"'/?", "...", "\ufffc", "3", "X", "é", "a-b", "A-"]
TERMS = {
    "de": "Akte, sich anmelden, neu starten, leer, offener Posten, X, E-Mail, Öffnen, in Ordnung, 3D, C++, - a",
    "fr": "chemise, se connecter, vide, tableau de bord, X, l'eau, mettre à jour, 3D, C++, - a",
    "es": "carpeta, conectarse, vacío, agua, hoja de cálculo, X, 3D, C++, - a",
}


@pytest.mark.parametrize("code", TERMS)
@settings(max_examples=300)
@given(data=st.data())
def test_edits_lie_in_the_text(code, data):
    language = language_of(code)
    vocabulary = st.sampled_from(" ".join(language.probes()).split() + sorted(language.function_words))
    text = " ".join(data.draw(st.lists(vocabulary | st.sampled_from(MARKS), min_size=1, max_size=8)))
    spans = [tuple(span) for span in words(text).tolist()]
    first = data.draw(st.integers(0, len(spans) - 1))
    span = spans[first][0], spans[min(first + data.draw(st.integers(0, 1)), len(spans) - 1)][1]
    flags = {name: data.draw(st.booleans()) for name in ("native", "plural", "exact", "inflected", "past")}
    slot = Slot(
        text,
        span,
        data.draw(st.sampled_from(TERMS[code].split(", "))),
        use=data.draw(st.sampled_from([Use.UNKNOWN, Use.NOUN, Use.VERB, Use.ADJECTIVE])),
        gender=data.draw(st.sampled_from([None, *Gender])),
        joined=data.draw(st.tuples(st.booleans(), st.booleans())),
        beside=(spans[first - 1], spans[-1]),
        pronouns=tuple(spans[first + 2 :][-1:]),
        **flags,
    )
    edits = [edit for one in language.fit(slot) for edit in (one.term, *one.others)]
    edits += [edit for one in language.addresses(text) for way in one.converted for edit in way]
    assert all(0 <= start <= end <= len(text) for (start, end), _ in edits)

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from support.checkpoints import pieces_of, segmenter, toy_checkpoint

from termweave import Glossary
from termweave.backends.local.backend import LocalBackend
from termweave.backends.local.direction import GivenTerm, give_terms, term_tokens
from termweave.checkpoints.checkpoint import LearnedTerms
from termweave.checkpoints.loading import load_checkpoint
from termweave.decoding import NO_TOKEN, AlignmentLayer, Scored, Source, TermPair
from termweave.models.loading import load_model
from termweave.text.subwords import SubwordVocabulary, decode
from termweave.text.words import WordVocabulary
from termweave.training.learner import Example
from termweave.training.recipes.finetuning import TermSettings
from termweave.training.terms.examples import TermSampler, cut_around, draw_terms, plugged_tokens, targets_by_length
from termweave.training.terms.finding import AlignedTerms, FoundTerm, function_words, glossary_terms
from termweave.training.terms.token_alignment import TokenAligner


@pytest.fixture(scope="module")
def t5():
    return load_checkpoint("google-t5/t5-small")


def encoded(checkpoint, *pairs):
    return [tuple(checkpoint.source_vocabulary.encode(text).tokens for text in pair) for pair in pairs]


def spelled(checkpoint, pair, candidates):
    vocabulary = checkpoint.source_vocabulary
    return {(decode(vocabulary, pair[0][term.start : term.end])[0], term.words, term.target) for term in candidates}


def test_aligned_terms_are_whole_words_that_translate_each_other(t5):
    [pair] = encoded(
        t5, ("The red car costs 300 euros, says the dealer.", "Das rote Auto kostet 300 Euro, sagt der Händler.")
    )
    likely = {
        source[0]: target
        for source, target in encoded(t5, ("car", "Auto"), ("costs", "kostet"), ("says", "sagt"), ("dealer", "Händler"))
    }
    aligner = TokenAligner(LocalBackend.load([t5], ("en", "de"), shortcuts=False).direction, [pair], likely)
    aligner.layer = AlignmentLayer(layer=1)  # one sentence can't tell the layers apart
    [candidates] = AlignedTerms(aligner, t5, "en", "de", max_words=5).find([pair], common=({"the"}, {"das", "der"}))
    one_word = {"red": "rote", "car": "Auto", "costs": "kostet", "euros": "Euro", "says": "sagt", "dealer": "Händler"}
    longer = {
        ("red car", 2, "rote Auto"),
        ("car costs", 2, "Auto kostet"),
        ("red car costs", 3, "rote Auto kostet"),
        ("says the dealer", 3, "sagt der Händler"),
    }
    found = spelled(t5, pair, candidates)
    assert len(found - longer) == 3
    assert longer <= found <= longer | {(source, 1, target) for source, target in one_word.items()}


@pytest.mark.parametrize("lag", [0, 1])
def test_the_layer_and_the_step_that_align_are_found(lag):
    class Monotone:
        """Its last layer looks at the source token `lag` places after the target token that it reads."""

        attention_layers = 3

        def score(self, sources, targets):
            layers = [np.eye(5)[::-1], np.ones((5, 5)), np.eye(5, k=lag - 1)]
            return [Scored(None, np.stack(layers))] * len(sources)

    checkpoint, pair = toy_checkpoint(), ((5, 6, 7, 8), (15, 16, 17, 18))
    direction = replace(
        LocalBackend([(checkpoint, load_model(checkpoint))], ("en", "de"), stored=False).direction, model=Monotone()
    )
    aligner = TokenAligner(direction, [pair], {6: [16], 7: [17], 8: [18]})
    assert aligner.layer == (2, lag)
    np.testing.assert_array_equal(*aligner.attention([pair]), np.eye(4))


def test_a_glossary_gives_its_own_spelling_where_the_translation_uses_it(t5):
    glossary = Glossary({"book": ["Heft", "Buch"], "shelf": "Bord"})
    pairs = encoded(t5, ("Two books are on the shelf.", "Zwei Bücher stehen im Regal."), ("No term.", "Kein Buch."))
    first, second = glossary_terms(pairs, t5, glossary, "en", "de")
    assert (spelled(t5, pairs[0], first), second) == ({("books", 1, "Buch")}, [])


def test_function_words_are_those_of_many_sentences(t5):
    pairs = encoded(t5, *((f"The w{number}x", "") for number in range(30)))
    assert function_words([source for source, _ in pairs], t5.source_vocabulary) == {"the"}


def test_drawn_terms_never_overlap_and_long_ones_are_not_crowded_out():
    candidates = [FoundTerm(start, start + 1, 1, "a") for start in range(9)] + [FoundTerm(2, 6, 4, "b")]
    rng = np.random.default_rng(0)
    draws = [draw_terms(candidates, 3, rng) for _ in range(300)]
    assert {len(terms) for terms in draws} == {1, 2, 3}
    assert all(one.end <= other.start for terms in draws for one, other in pairwise(terms))
    assert Counter(terms[0].words for terms in draws if len(terms) == 1)[4] > 35


def test_some_sentences_have_no_terms_and_some_terms_are_in_dictionary_form(t5):
    settings = TermSettings(share=0.5, dictionary_form=0.5)
    sampler = TermSampler(replace(t5, terms=LearnedTerms("vectors")), settings, "de", offset=2)
    example, rng = Example(Source((9, 9, 5, 6, 1), (0,)), (7, 1)), np.random.default_rng(0)
    drawn = {sampler.with_terms(example, [FoundTerm(1, 2, 1, "Häuser")], rng).source.terms for _ in range(40)}
    encode = t5.target_vocabulary.encode
    assert drawn == {(), *((TermPair(3, 4, encode(text).tokens),) for text in ("Häuser", "Haus"))}


def test_switched_terms_stand_in_the_sources_tokens_and_their_vectors_in_the_targets():
    source, target = (WordVocabulary(["<unk>", *words], 0) for words in (["▁neue", "▁Mappe"], ["▁Mappe", "▁neue"]))
    model = SimpleNamespace(source_vocabulary=source, target_vocabulary=target)
    terms = [GivenTerm(0, 1, ["neue Mappe", "Mappe"]), GivenTerm(2, 4, ["Mappe"])]

    def given(**learned):
        model.terms = LearnedTerms("vectors", **learned)
        annotated, pairs = give_terms((5, 6, 7, 8, 9), terms, model, "de")
        return annotated.tokens, pairs

    assert given() == ((5, 6, 7, 8, 9), (TermPair(0, 1, (2, 1)), TermPair(2, 4, (1,))))
    assert given(switched=True, inflected=True) == (
        (1, 2, 6, 2, 9),
        (TermPair(0, 2, (2, 1), ((1,),)), TermPair(3, 4, (1,))),
    )


def test_any_form_of_a_term_meets_it_and_an_ending_is_left_to_the_model():
    source = Source((5, 2), (1,), terms=(TermPair(0, 1, (20, 21), ((20, 21, 22), (30, 31))),))
    for target in [(20, 21, 22, 2), (30, 31, 9, 2)]:
        rows = plugged_tokens([Example(source, target)], masked=True).tokens.tolist()
        assert [set(row) - {NO_TOKEN} for row in rows] == [{20, 30}, {target[1]}, set(), set()]


@pytest.mark.parametrize(
    ("translation", "changed"),
    [
        ("Der Ordner ist leer.", "Der Aktenmappe ist leer."),
        ("Der Ordner ist im Ordner.", None),  # which of them is the term?
        ("Die Datei ist leer.", None),
    ],
)
def test_a_substitute_replaces_a_term_and_its_place_in_the_translation_together(t5, translation, changed):
    substitutes = targets_by_length([FoundTerm(0, 1, 1, "Aktenmappe"), FoundTerm(0, 2, 2, "rotes Auto")])
    settings = TermSettings(share=1, dictionary_form=0, substituted=0.5)
    sampler = TermSampler(replace(t5, terms=LearnedTerms("vectors")), settings, "de", 0, substitutes)
    vocabulary, rng = t5.target_vocabulary, np.random.default_rng(0)
    example = Example(Source((5, 6, 1), (0,)), vocabulary.encode(translation).tokens)
    drawn = [sampler.with_terms(example, [FoundTerm(1, 2, 1, "Ordner")], rng) for _ in range(20)]
    found = {
        tuple(decode(vocabulary, tokens)[0] for tokens in (source.terms[0].target, target)) for source, target in drawn
    }
    assert found == {("Ordner", translation), *[("Aktenmappe", changed)] * bool(changed)}


def test_an_untranslated_term_is_written_as_the_source_has_it_with_the_targets_capital(t5):
    settings = TermSettings(share=1, dictionary_form=0, untranslated=0.5)
    sampler = TermSampler(replace(t5, terms=LearnedTerms("vectors")), settings, "de", offset=1)
    vocabulary, rng = t5.target_vocabulary, np.random.default_rng(0)
    source, target = (vocabulary.encode(text).tokens for text in ("the empty folder", "der leere Ordner"))
    example = Example(Source((9, *source, 1), (0,)), target)
    drawn = [sampler.with_terms(example, [FoundTerm(2, 3, 1, "Ordner")], rng) for _ in range(20)]
    found = {
        tuple(decode(vocabulary, tokens)[0] for tokens in (source.terms[0].target, target)) for source, target in drawn
    }
    assert found == {("Ordner", "der leere Ordner"), ("Folder", "der leere Folder")}


@pytest.mark.parametrize("term", ["我", "们喜", "喜欢红", "色的车", "车。"])
def test_a_chinese_translation_is_cut_at_the_edges_of_its_term(term):
    model = segmenter("我们喜欢红色的车。", "(", model_type="bpe")
    vocabulary = SubwordVocabulary(model, pieces_of(model), 0)
    whole, own = vocabulary.encode("我们喜欢红色的车。").tokens, term_tokens(vocabulary, term, "zh")

    def holds_the_term(tokens):
        return any(tokens[start : start + len(own)] == own for start in range(len(tokens)))

    cut = cut_around(term, whole, vocabulary, "zh")
    assert (holds_the_term(whole), holds_the_term(cut)) == (False, True)
    assert decode(vocabulary, cut)[0] == "我们喜欢红色的车。"


def test_appended_terms_are_framed():
    checkpoint = replace(toy_checkpoint(), terms=LearnedTerms("append"))
    sampler = TermSampler(checkpoint, TermSettings(share=1, dictionary_form=0), "de", offset=1)
    target = checkpoint.source_vocabulary.encode("die").tokens
    example = Example(Source((9, 5, 6, 2), (1,)), (7, 2))
    source, _ = sampler.with_terms(example, [FoundTerm(0, 1, 1, "die")], np.random.default_rng(0))
    assert source == Source((9, 5, *target, 6, 2), (1,), (0, 1, *[2] * len(target), 0, 0))


def test_the_rehearsed_mask_follows_started_and_unmet_terms():
    source = Source((5, 6, 2), (1,), terms=(TermPair(0, 1, (20, 21)), TermPair(1, 2, (30,))))
    target = (20, 7, 20, 21, 30, 2)
    tokens, within_term = plugged_tokens([Example(source, target)], masked=True)
    assert tokens.tolist() == [[20, 30], [21, -1], [20, 30], [21, -1], [30, -1], [-1, -1]]
    assert within_term.tolist() == [False, True, False, True, False, False]
    tokens, within_term = plugged_tokens([Example(source, target)], masked=False)
    assert (tokens.tolist(), within_term.any()) == ([[20, 21, 30]] * 6, False)

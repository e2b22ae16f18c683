"""Term vectors in the engine. models/term_vectors.py is the reference, and explains them."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from termweave.checkpoints.description import PLUG_IN_SHARPNESS, sinusoids
from termweave.decoding import NO_TOKEN, Floats, Ints, Plugged, Source, Tokens, among, table_of
from termweave.engine.network import Linear, Network
from termweave.engine.output import OutputLayer, Selection


def _linear_layers(network: Network) -> Callable[[str], Linear]:
    """By name, each made on first use."""
    return cache(lambda name: Linear(network, name))


def term_places(source: Source) -> list[int]:
    """The position of each source token that has a term key."""
    return [place for term in source.terms for place in range(term.start, term.end)]


class TermEncoder:
    def __init__(self, network: Network) -> None:
        self._network, self._linear = network, _linear_layers(network)

    def pairs(self, sources: Sequence[Source]) -> tuple[list[Floats], list[Floats]]:
        """For each layer of the encoder and of the decoder, the [key and value] of each of the `term_places`."""
        description = self._network.description
        terms = [(source.tokens[term.start : term.end], term) for source in sources for term in source.terms]
        keys = [self._embed("encoder", tokens, term.start) for tokens, term in terms]
        vectors = np.concatenate([*keys, *(self._value(tokens, term.target) for tokens, term in terms)])
        encoder = [f"encoder.layers.{index}.self_attention" for index in range(description.encoder_layers)]
        decoder = [f"decoder.layers.{index}.cross_attention" for index in range(description.decoder_layers)]
        return self._project(vectors, "encoder", encoder), self._project(vectors, "decoder", decoder)

    def _value(self, source: Tokens, target: Tokens) -> Floats:
        """attention(S, T, T), with positions counted from the term's start."""
        network = self._network
        heads, head_width = network.description.heads, network.target.head_width
        queries = self._linear("terms.attention.query")(self._embed("encoder", source))
        pairs = self._linear("terms.attention.pair")(self._embed("decoder", target))
        query, key, value = (
            part[:, : heads * head_width].reshape(-1, heads, head_width)
            for part in (queries * network.description.head_width**-0.5, *np.hsplit(pairs, 2))
        )
        scores = np.einsum("shw,thw->sht", query, key)
        weights = np.exp(scores - scores.max(axis=2, keepdims=True))
        weights /= weights.sum(axis=2, keepdims=True)
        context = np.zeros_like(queries)
        context[:, : heads * head_width] = np.einsum("sht,thw->shw", weights, value).reshape(len(source), -1)
        return self._linear("terms.attention.output")(context)

    def _embed(self, stack: str, tokens: Tokens, first_position: int = 0) -> Floats:
        kind, width = self._network.description.positions, self._network.description.width
        embedded = _unit_scale(self._network.table(stack)[list(tokens)].astype(np.float32), width)
        embedded[:, :width] += sinusoids(kind, first_position + len(tokens), width)[first_position:]
        return embedded

    def _project(self, vectors: Floats, stack: str, attentions: list[str]) -> list[Floats]:
        """`vectors` are all keys, then all values."""
        inner = np.maximum(self._linear(f"terms.{stack}.inner")(vectors), 0)
        adapted = self._linear(f"terms.{stack}.outer")(inner) * self._network.arrays[f"terms.{stack}.scale"]
        count, width = len(vectors) // 2, self._network.attention_width
        projected = (self._linear(f"{name}.pair")(adapted) for name in attentions)
        return [np.hstack([pairs[:count, :width], pairs[count:, width:]]) for pairs in projected]


class PlugInOutputLayer:
    """An output layer whose distribution is mixed with one over the `plugged` tokens, which a row names once each."""

    def __init__(self, network: Network, shortlisted: bool = False) -> None:
        self._network, self._linear = network, _linear_layers(network)
        self._output = OutputLayer(network, shortlisted=shortlisted)

    def term_targets(self, sources: Sequence[Source]) -> Ints:
        """The tokens that may be plugged for each source."""
        return table_of([source.term_targets if self._network.description.term_vectors else () for source in sources])

    def distributions(self, hidden: Floats, plugged: Plugged) -> Floats:
        result = self._output.distributions(hidden)
        if (present := plugged.tokens != NO_TOKEN).any():
            mixed, shift = self._mix(hidden, plugged, np.take_along_axis(result, plugged.tokens, axis=1))
            result += shift
            result[present.nonzero()[0], plugged.tokens[present]] = mixed[present]
        return result

    def select(self, hidden: Floats, k: int, named: Ints, banned: Ints, plugged: Plugged) -> Selection:
        """As `OutputLayer.select`."""
        terms = plugged.tokens
        if not (terms != NO_TOKEN).any():
            return self._output.select(hidden, k, named, banned)
        # The plugged tokens may rise or fall, so they are ranked only once they have been mixed.
        tokens, best, scores = self._output.select(hidden, k, np.hstack([named, terms]), np.hstack([banned, terms]))
        scores, before = np.hsplit(scores, [named.shape[1]])
        mixed, shift = self._mix(hidden, plugged, before)
        same = named[:, :, None] == terms[:, None]
        scores = np.where(same.any(axis=2), np.where(same, mixed[:, None], -np.inf).max(axis=2), scores + shift)
        best = np.hstack([best + shift, np.where(among(terms, banned), -np.inf, mixed)])
        order = np.argsort(-best, axis=1, kind="stable")[:, :k]
        tokens = np.hstack([tokens, terms])
        return np.take_along_axis(tokens, order, axis=1), np.take_along_axis(best, order, axis=1), scores

    def _mix(self, hidden: Floats, plugged: Plugged, before: Floats) -> tuple[Floats, Floats]:
        """The plugged tokens' new log-probabilities, and the change [rows, 1] in that of every other token."""
        arrays, width = self._network.arrays, self._network.description.width
        distinct, index = np.unique(plugged.tokens, return_inverse=True)
        words = _unit_scale(self._network.table("output")[distinct].astype(np.float32), width)
        states = _unit_scale(hidden, width)
        word_weights, state_weights = arrays["terms.plug_in.gate.weight"]
        word_part = (np.tanh(self._linear("terms.plug_in.word")(words)) * word_weights).sum(axis=1)[index]
        word_part += arrays["terms.plug_in.continuation"] * plugged.within_term[:, None]
        state_part = (np.tanh(self._linear("terms.plug_in.state")(states)) * state_weights).sum(axis=1, keepdims=True)
        state_part += arrays["terms.plug_in.gate.bias"]
        cosines = np.einsum("rpw,rw->rp", words[index], states) / width
        likeness = np.logaddexp(0, PLUG_IN_SHARPNESS * cosines) / PLUG_IN_SHARPNESS

        # In doubles: the other tokens' share is what the plugged ones leave of 1, which may be very little.
        before = np.where(plugged.tokens == NO_TOKEN, -np.inf, before).astype(np.float64)
        gate, others = word_part + state_part, _log_sigmoid(-state_part)
        raised = np.where(plugged.tokens == NO_TOKEN, -np.inf, _log_sigmoid(gate) + np.log(likeness))
        mixed = np.logaddexp(_log_sigmoid(-gate) + before, raised) - others
        rest = np.maximum(1 - np.exp(before).sum(axis=1, keepdims=True), 1e-7)
        total = np.logaddexp.reduce(np.hstack([mixed, np.log(rest)]), axis=1, keepdims=True)
        return (mixed - total).astype(np.float32), (-total).astype(np.float32)


def _log_sigmoid(x: Floats) -> Floats:
    result: Floats = -np.logaddexp(0, -x)
    return result


def _unit_scale(vectors: Floats, width: int) -> Floats:
    result: Floats = vectors / np.sqrt(np.square(vectors).sum(axis=1, keepdims=True) / width + 1e-12)
    return result

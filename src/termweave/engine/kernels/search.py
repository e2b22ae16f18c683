"""A step of beam search, compiled. search/beam.py is the reference, and explains it; the tests compare the two.

Every hypothesis that a sentence has had is a node, which names its parent. The live ones are the newest `rows`.
`gather` writes them into the decoder's and the output layer's inputs, and `advance` makes their successors.
"""

import math
from collections.abc import Iterator

from termweave.engine.kernels.arrays import ByteArray, FloatArray, IntArray, Pointer, Record, Single
from termweave.engine.kernels.language import I64, LANES, Cell, Value, loop, repeat_while, traced, when
from termweave.engine.kernels.maths import choose, larger
from termweave.engine.kernels.output import Query, offer
from termweave.engine.kernels.target import Target

OPTION_ARRAYS = 4  # in a sentence's scratch space, each with a place for every option of every row
_TOKEN_BITS = 21


class Node(Record):
    parent: Value
    token: Value
    slot: Value  # in the pool
    state: Value  # of the automaton
    moves: IntArray  # that state's, as `_Moves` reads them
    ending: Value
    log_prob: Single


class Sentence(Record):
    nodes: Node
    first: Value  # the first live node
    rows: Value
    length: Value  # free tokens so far; negative while forced ones are still being read
    finished: Value
    forced: IntArray  # the end of the start marks and the prefix, so `length` is an index
    forced_count: Value
    source: IntArray  # its slots
    source_count: Value
    candidates: IntArray
    candidate_count: Value
    attention: FloatArray  # [nodes, source_count], and a vector more
    n_best: Value
    best_nodes: IntArray  # where the best finished hypotheses end
    best_scores: FloatArray
    scratch: IntArray
    options: Value  # the most that a row can have
    max_length: Value
    places: Value
    banks: Value
    constrained: Value
    margin: Single


class Batch(Record):
    sentences: Sentence
    count: Value


class _Moves:
    """Whether the sentence may end, three counts, the wanted, banned and special tokens, and the transitions."""

    def __init__(self, words: Pointer) -> None:
        self.may_end, self.wanted_count, self.banned_count, self._special_count = (words[i] for i in range(4))
        self.wanted = IntArray((words + 4).address)
        self.banned = self.wanted + self.wanted_count
        self._special = self.banned + self.banned_count

    def transition(self, token: Value, continues_word: Pointer) -> Pointer:
        """The state, the bank and the tokens that remain."""
        index = Cell(continues_word[token].convert("zext", I64))
        for i in loop(self._special_count):
            index.value = choose(self._special[i].equals(token), i + 2, index.value)
        return self._special + self._special_count + 3 * index.value


def _sentences(batch: Batch) -> Iterator[tuple[Sentence, Value]]:
    """Each with its first row."""
    row = Cell(0)
    for index in loop(batch.count):
        sentence, first_row = batch.sentences + index, row.value
        row.value += sentence.rows
        yield sentence, first_row


def _ancestors(sentence: Sentence, node: Value) -> Iterator[tuple[Value, Node]]:
    """A live node and those before it, each with its position, from the last to the first."""
    current, last = Cell(node), sentence.forced_count + sentence.length - 1
    for back in loop(last + 1):
        ancestor = sentence.nodes + current.value
        yield last - back, ancestor
        current.value = ancestor.parent


def _options(sentence: Sentence) -> tuple[IntArray, FloatArray, IntArray, IntArray]:
    """Each option's token, log-probability and state, and the next option of its bank."""
    tokens, log_probs, states, links = (
        sentence.scratch + sentence.places * sentence.options * index for index in range(OPTION_ARRAYS)
    )
    return tokens, FloatArray(log_probs.address), states, links


def mark_slots(_: Target, _rows: Value, batch: Batch, taken: ByteArray) -> None:
    """Those of the pool that live hypotheses still need."""
    for sentence, _row in _sentences(batch):
        for i in loop(sentence.source_count):
            taken[sentence.source[i]] = 1
        for row in loop(sentence.rows):
            for _position, node in _ancestors(sentence, sentence.first + row):
                taken[node.slot] = 1


def gather(
    _: Target,
    _rows: Value,
    batch: Batch,
    beam: Value,
    slots: IntArray,
    tokens: IntArray,
    positions: IntArray,
    list_size: Value,
    target_slots: IntArray,
    target_counts: IntArray,
    own_target_counts: IntArray,
    source_slots: IntArray,
    source_counts: IntArray,
    own_source_counts: IntArray,
    queries: Query,
) -> None:
    """`slots` has a free slot for each row."""
    for sentence, first_row in _sentences(batch):
        option_tokens, option_log_probs, *_rest = _options(sentence)
        for own in loop(sentence.rows):
            row, node = first_row + own, sentence.nodes + (sentence.first + own)
            node.slot, tokens[row] = slots[row], node.token
            target_counts[row] = own_target_counts[row] = sentence.forced_count + sentence.length
            positions[row] = target_counts[row] - 1
            for position, ancestor in _ancestors(sentence, sentence.first + own):
                target_slots[row * list_size + position] = ancestor.slot
            source_counts[row] = own_source_counts[row] = sentence.source_count
            for i in loop(sentence.source_count):
                source_slots[row * list_size + i] = sentence.source[i]

            query, moves = queries + row, _Moves(node.moves)
            query.wanted, query.wanted_count, query.k = moves.wanted, moves.wanted_count, beam
            query.banned, query.banned_count = moves.banned, moves.banned_count
            query.candidates, query.candidate_count = sentence.candidates, sentence.candidate_count
            query.tokens = option_tokens + own * sentence.options
            query.log_probs = option_log_probs + own * sentence.options


def advance(
    _: Target,
    _rows: Value,
    batch: Batch,
    beam: Value,
    attention: FloatArray,
    list_size: Value,
    continues_word: ByteArray,
    penalties: FloatArray,
    grace: Value,
) -> None:
    """`penalties` has what a log-probability is divided by, for each length."""
    for sentence, first_row in _sentences(batch):
        for own in loop(sentence.rows):
            weights = sentence.attention + (sentence.first + own) * sentence.source_count
            for i in loop(sentence.source_count, LANES):
                weights[i] = attention.vector((first_row + own) * list_size + i)
        step = _Step(sentence, beam, penalties)
        step.list_options(continues_word)
        for bank in loop(sentence.banks):
            step.choose_in(bank)
        step.allocate(grace)


class _Step:
    """One sentence's. The options of a bank are a linked list, whose head lies in `links` after the options."""

    def __init__(self, sentence: Sentence, beam: Value, penalties: Pointer) -> None:
        self._sentence, self._beam, self._penalties = sentence, beam, penalties
        self._tokens, self._log_probs, self._states, self._links = _options(sentence)
        self._heads = sentence.places * sentence.options
        self._chosen_counts = self._links + self._heads + sentence.banks
        self._chosen = self._chosen_counts + sentence.banks  # [banks, beam]
        self._pruned = sentence.margin < math.inf

    def _parent(self, option: Value) -> Value:
        return self._sentence.first + option // self._sentence.options

    def _ending(self, option: Value) -> Value:
        earlier = (self._sentence.nodes + self._parent(option)).ending & (1 << 2 * _TOKEN_BITS) - 1
        return (earlier << _TOKEN_BITS) + self._tokens[option]

    def list_options(self, continues_word: Pointer) -> None:
        """A row's first option is the end mark. While a token is forced, its second is the only one."""
        sentence = self._sentence
        for bank in loop(sentence.banks):
            self._links[self._heads + bank] = -1

        def add(option: Value, log_prob: Value, state: Value, bank: Value) -> None:
            self._log_probs[option], self._states[option] = log_prob, state
            self._links[option], self._links[self._heads + bank] = self._links[self._heads + bank], option

        with when(sentence.length < 0):
            self._tokens[1] = sentence.forced[sentence.length]
            add(traced(1), traced(0.0), traced(0), traced(0))
        for row in loop(choose(sentence.length >= 0, sentence.rows, 0)):
            node = sentence.nodes + (sentence.first + row)
            moves = _Moves(node.moves)
            for column in loop(moves.wanted_count + self._beam):
                option = row * sentence.options + column
                token, log_prob = self._tokens[option], self._log_probs[option] + node.log_prob
                transition = moves.transition(token, continues_word)
                fits = transition[2] < sentence.max_length - sentence.length
                allowed = Cell(choose(column > 0, fits, moves.may_end > 0) & (log_prob > -math.inf))
                for i in loop(choose(column >= moves.wanted_count, moves.wanted_count, 0)):
                    allowed.value &= moves.wanted[i].differs(token)
                with when(allowed.value):
                    add(option, log_prob, transition[0], transition[1])

    def _take_best(self, bank: Value) -> Value:
        """Of equal options the earliest, which is the last in the list."""
        links, log_probs = self._links, self._log_probs
        before, before_best = Cell(self._heads + bank), Cell(self._heads + bank)
        with repeat_while(lambda: links[before.value] >= 0):
            better = log_probs[links[before.value]] >= log_probs[links[before_best.value]]
            before_best.value, before.value = choose(better, before.value, before_best.value), links[before.value]
        best = links[before_best.value]
        links[before_best.value] = links[best]
        return best

    def choose_in(self, bank: Value) -> None:
        """Goes down a bank's options, finishes those that end, and chooses up to a beam of the others."""
        sentence, chosen = self._sentence, self._chosen + bank * self._beam
        count, rank, floor = Cell(0), Cell(0), Cell(-math.inf)
        with repeat_while(lambda: (count.value < self._beam) & (self._links[self._heads + bank] >= 0)):
            option = self._take_best(bank)
            log_prob, ends = self._log_probs[option], (option % sentence.options).equals(0)
            floor.value = larger(floor.value, log_prob - sentence.margin)
            close = log_prob >= floor.value
            with when(log_prob < floor.value):
                self._links[self._heads + bank] = -1
            with when(close & ends & (rank.value < self._beam)):
                score = log_prob / self._penalties[sentence.length + 1]
                offer(self._parent(option), score, sentence.best_nodes, sentence.best_scores, sentence.n_best)
                sentence.finished += 1
            kept = Cell(close & ~ends)
            for i in loop(choose(self._pruned, count.value, 0)):
                same_state = self._states[chosen[i]].equals(self._states[option])
                kept.value &= ~(same_state & self._ending(chosen[i]).equals(self._ending(option)))
            with when(kept.value):
                chosen[count.value] = option
                count.value += 1
            rank.value += 1
        self._chosen_counts[bank] = count.value

    def allocate(self, grace: Value) -> None:
        """Each bank's best, highest bank first, then each bank's second best; those that are hopeful become nodes."""
        sentence, placed, rows = self._sentence, Cell(0), Cell(0)
        first, full = sentence.first + sentence.rows, sentence.finished >= self._beam
        penalty = self._penalties[larger(sentence.length + 1, 0) + grace]
        for rank in loop(choose(full & sentence.constrained.equals(0), traced(0), self._beam)):
            for back in loop(sentence.banks):
                bank = sentence.banks - 1 - back
                with when((rank < self._chosen_counts[bank]) & (placed.value < sentence.places)):
                    placed.value += 1
                    option = self._chosen[bank * self._beam + rank]
                    with when((self._log_probs[option] / penalty > sentence.best_scores[0]) | ~(self._pruned | full)):
                        node, parent = sentence.nodes + (first + rows.value), self._parent(option)
                        node.parent, node.token, node.ending = parent, self._tokens[option], self._ending(option)
                        node.log_prob, node.state = self._log_probs[option], self._states[option]
                        node.slot, node.moves = traced(0), (sentence.nodes + parent).moves
                        rows.value += 1
        sentence.first, sentence.rows, sentence.length = first, rows.value, sentence.length + 1

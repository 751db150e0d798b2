"""The loops that a researcher would write in place of seqmill: compiled by numba, and tuned.

Each fills `tokens` and `labels`. Their draws come from an inlined splitmix64, which is several times faster
than numba's own generator.
"""

import itertools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy import uint64
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
RNG = np.random.default_rng(0)
BIT_COUNTS = np.array([bits.bit_count() for bits in range(1 << 12)], np.uint8)


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(function, error_model="numpy"))


@compiled
def below(bound: Any, counter: Any) -> Any:
    mixed = uint64(counter) * uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> uint64(27))) * uint64(0x94D049BB133111EB)
    return ((mixed >> uint64(32)) * uint64(bound)) >> uint64(32)


def cayley_table(n: int, moves: Array | None = None) -> Array:
    """The rank of each permutation of `n` items times each of `moves`, or times each permutation."""
    states = np.array(list(itertools.permutations(range(n))))
    digits = n ** np.arange(n)[::-1]
    ranks = np.searchsorted(states @ digits, states[:, states if moves is None else moves] @ digits)
    return np.asarray(ranks, np.min_scalar_type(len(states)))


def three_moves(n: int) -> Array:
    return np.array([range(n), [*range(1, n), 0], [1, 0, *range(2, n)]], np.uint8)


def swaps(n: int) -> Array:
    pairs = [{}, *({i: j, j: i} for i, j in itertools.combinations(range(n), 2))]
    return np.array([[pair.get(item, item) for item in range(n)] for pair in pairs], np.uint8)


@compiled
def table(tokens: Array, labels: Array, moves: Array) -> None:
    rows, length = tokens.shape
    for row in range(rows):
        state = moves[0, 0]
        for at in range(length):
            token = below(moves.shape[1], row * length + at)
            state = moves[state, token]
            tokens[row, at], labels[row, at] = token, state


@compiled
def label(tokens: Array, labels: Array, moves: Array) -> None:
    for row in range(tokens.shape[0]):
        state = moves[0, 0]
        for at in range(tokens.shape[1]):
            state = moves[state, uint64(tokens[row, at])]
            labels[row, at] = state


@compiled
def listing(tokens: Array, labels: Array, moves: Array) -> None:
    """Every input in turn, like an odometer."""
    digits = np.zeros(tokens.shape[1], np.uint8)
    for row in range(tokens.shape[0]):
        state = moves[0, 0]
        for at in range(len(digits)):
            state = moves[state, digits[at]]
            tokens[row, at], labels[row, at] = digits[at], state
        for at in range(len(digits) - 1, -1, -1):
            digits[at] += 1
            if digits[at] < moves.shape[1]:
                break
            digits[at] = 0


@compiled
def resets(tokens: Array, labels: Array, moves: Array) -> None:
    rows, length = tokens.shape
    gaps = int(np.log2(length - 1)) + 1
    for row in range(rows):
        state, due = moves[0, 0], 0
        for at in range(length):
            counter = 2 * (row * length + at)
            if at == due:
                token = below(len(moves), counter)
                state, due = moves[token, 0], due + (1 << int(below(gaps, counter + 1)))
            else:
                move = below(moves.shape[1], counter)
                token, state = uint64(len(moves)) + move, moves[state, move]
            tokens[row, at], labels[row, at] = token, state


@compiled
def product(tokens: Array, labels: Array, first: Array, second: Array) -> None:
    """A table for each of two factors."""
    rows, length = tokens.shape
    order = uint64(len(second))
    for row in range(rows):
        left, right = first[0, 0], second[0, 0]
        for at in range(length):
            counter = 2 * (row * length + at)
            high, low = below(len(first), counter), below(order, counter + 1)
            left, right = first[left, high], second[right, low]
            tokens[row, at], labels[row, at] = high * order + low, left * order + right


@compiled
def permutations(tokens: Array, labels: Array, n: int, moves: Array) -> None:
    """Composes and ranks, as hexadecimal digits. With no `moves`, a token is the rank of any permutation."""
    rows, length = tokens.shape
    factorials = np.cumprod(np.maximum(np.arange(n + 1), 1)).astype(np.uint32)
    for row in range(rows):
        state = 0xBA9876543210
        for at in range(length):
            token = below(len(moves) or factorials[n], row * length + at)
            pool, rest, state, rank, seen = state, np.uint32(token), 0, 0, 0
            for place in range(n):
                if len(moves):
                    item = pool >> 4 * moves[token, place] & 15
                else:
                    digit = np.uint32(rest // factorials[n - 1 - place])
                    rest, shift = np.uint32(rest - digit * factorials[n - 1 - place]), 4 * int(digit)
                    item, pool = pool >> shift & 15, pool & (1 << shift) - 1 | pool >> 4 >> shift << shift
                rank = rank * (n - place) + item - BIT_COUNTS[seen & (1 << item) - 1]
                state, seen = state | item << 4 * place, seen | 1 << item
            tokens[row, at], labels[row, at] = token, rank


@compiled
def dyck(tokens: Array, labels: Array, kinds: int, deepest: int) -> None:
    """Up to sixteen kinds, with no branch that could be mispredicted."""
    rows, length = tokens.shape
    for row in range(rows):
        stack, depth = 0, 0
        for at in range(length):
            draw = int(below(2 * kinds, row * length + at))
            closes = -int((depth == deepest) | (depth > 0) & (draw & 1))
            tokens[row, at] = closes & kinds + (stack & 15) | ~closes & draw >> 1
            stack, depth = closes & stack >> 4 | ~closes & (stack << 4 | draw >> 1), depth + (closes | 1)
            labels[row, at] = depth


@compiled
def arithmetic(tokens: Array, labels: Array, modulus: int) -> None:
    rows, length = tokens.shape
    for row in range(rows):
        total, term = 0, 1
        for at in range(0, length - 1, 2):
            number, operator = int(below(modulus, row * length + at)), int(below(3, row * length + at + 1))
            term = int(np.uint32(term * number) % np.uint32(modulus))
            value = total + term - modulus * (total + term >= modulus)
            tokens[row, at], tokens[row, at + 1] = number, modulus + operator
            labels[row, at], labels[row, at + 1] = value, -100
            ends = operator < 2
            total, term = total + ends * (value - total), term + ends * (1 + operator * (modulus - 2) - term)


@compiled
def guided(tokens: Array, labels: Array, moves: Array, thresholds: Array) -> None:
    """Two tokens, each weighted by its position and state."""
    rows, length = tokens.shape
    for row in range(rows):
        state = moves[0, 0]
        for at in range(length):
            token = uint64(below(1 << 32, row * length + at) >= thresholds[at, state])
            state = moves[state, token]
            tokens[row, at], labels[row, at] = token, state


def numpy_parity(shape: tuple[int, int], dtype: str) -> tuple[Array, Array]:
    count = shape[0] * shape[1]
    tokens = np.unpackbits(np.frombuffer(RNG.bytes(count // 8 + 1), np.uint8), count=count).reshape(shape)
    labels = np.bitwise_xor.accumulate(tokens, axis=1)
    return tokens.astype(dtype, copy=False), labels.astype(dtype, copy=False)


def batch(
    loop: Callable[..., None], *rest: object, shape: tuple[int, int], dtype: str
) -> tuple[Array, Array]:
    tokens, labels = np.empty(shape, dtype), np.empty(shape, dtype)
    loop(tokens, labels, *rest)
    return tokens, labels

"""What the network said of recent positions, so that one evaluation serves both a leaf's value and
its later expansion. Threads share it without locks: an entry ends with a checksum of its key and
its content, which a half-written one fails."""

import numpy as np

from mcts_purex.compiled.bits import high_product, plus
from mcts_purex.compiled.jit import inline
from mcts_purex.compiled.struct import Array, Struct, aligned, buffer, copy_bytes

CACHE_BYTES = 16 << 20


class Cache(Struct):
    era: int  # entries of an earlier one are not found
    words: Array = buffer(np.int32)


def empty_cache() -> Cache:
    return Cache(era=1, words=aligned(CACHE_BYTES // 4, np.int32))


@inline
def _start(cache: Cache, key: int, count: int) -> int:
    return high_product(key, len(cache.words) // (count + 2)) * (count + 2)


@inline
def _checksum(cache: Cache, key: int, entry: Array, count: int) -> int:
    for i in range(count):
        key = plus(key, np.float32(entry[i]).view(np.int32) * (2 * i + 1))
    return plus(key, cache.era * 0x2545F4914F6CDD1D)


@inline
def recall(cache: Cache, key: int, entry: Array, count: int) -> bool:
    """Fills `entry[:count]`, with nonsense if the key is not found."""
    slot = cache.words[_start(cache, key, count) :]
    copy_bytes(entry, slot, 4 * count)
    return _checksum(cache, key, entry, count) == slot[count] << 32 | slot[count + 1] & 0xFFFFFFFF


@inline
def remember(cache: Cache, key: int, entry: Array, count: int) -> None:
    slot, checksum = cache.words[_start(cache, key, count) :], _checksum(cache, key, entry, count)
    copy_bytes(slot, entry, 4 * count)
    slot[count], slot[count + 1] = checksum >> 32, checksum

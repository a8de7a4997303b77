"""A KataGo network, read from its .bin.gz and run by PyTorch. The format is version 8, that of the
g170 run, and the rules are ours: area scoring, positional superko and no suicide."""

import gzip
import math
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from mcts_purex.errors import InputError
from mcts_purex.games.go import features
from mcts_purex.training.descent import DEVICE

PRECISION = torch.float16 if DEVICE.type == "cuda" else torch.float32
PLANES, SCALARS, HISTORY = 22, 19, 5
POINTS_UNIT = 20
# Where KataGo has the planes that our network also sees.
SHARED = {
    **{plane: plane for plane in range(6)},  # the board, the stones, and up to three liberties
    features.KO: 6,
    features.CAUGHT: 14,
    features.CATCHES: 17,
    features.OUR_AREA: 18,
    features.THEIR_AREA: 19,
}
Layer = Callable[[Tensor], Tensor]


class Opinion(NamedTuple):
    """For the player to move."""

    logits: Tensor  # the pass comes last
    ownership: Tensor
    value: Tensor
    lead: Tensor
    deviation: Tensor  # of the final score


class _File:
    """Words of text, and blocks of floats. Each method reads the next layer."""

    def __init__(self, content: bytes) -> None:
        self.content, self.read = content, 0

    def match(self, pattern: bytes) -> bytes:
        if not (found := re.compile(rb"\s*(%b)" % pattern).match(self.content, self.read)):
            raise ValueError(pattern)
        self.read = found.end()
        return found[1]

    def words(self, count: int) -> list[bytes]:
        return [self.match(rb"\S+") for _ in range(count)]

    def header(self, numbers: int) -> list[int]:
        """A name, then numbers."""
        return [int(float(word)) for word in self.words(1 + numbers)[1:]]

    def floats(self, *shape: int) -> Tensor:
        self.match(b"@BIN@")
        start, self.read = self.read, self.read + 4 * math.prod(shape)
        block = bytearray(self.content[start : self.read])
        return torch.frombuffer(block, dtype=torch.float32).view(shape).to(DEVICE)

    def convolution(self) -> Layer:
        weight = self.floats(*self.header(6)[:4]).permute(3, 2, 0, 1).to(PRECISION)
        weight = weight.contiguous(memory_format=torch.channels_last)
        return lambda x: functional.conv2d(x, weight, padding=weight.shape[-1] // 2)

    def activation(self) -> Layer:
        """With the normalisation before it."""
        _, width, epsilon, scaled, shifted = self.words(5)
        shape = int(width), 1, 1
        mean, variance = self.floats(*shape), self.floats(*shape)
        scale = (variance + float(epsilon)).rsqrt() * (self.floats(*shape) if int(scaled) else 1)
        shift = ((self.floats(*shape) if int(shifted) else 0) - mean * scale).to(PRECISION)
        scale = scale.to(PRECISION)
        self.words(1)
        return lambda x: (x * scale).add_(shift).relu_()

    def matrix(self) -> Layer:
        weight = self.floats(*self.header(2))
        return lambda x: x @ weight

    def affine(self) -> Layer:
        product, bias = self.matrix(), self.floats(*self.header(1))
        return lambda x: product(x) + bias

    def block(self) -> Layer:
        kind, _ = self.words(2)
        before, first = self.activation(), self.convolution()
        pooling = kind == b"gpool_block"
        if pooling:
            side, side_activation, mix = self.convolution(), self.activation(), self.matrix()
        between, second = self.activation(), self.convolution()

        def run(trunk: Tensor) -> Tensor:
            hidden = first(x := before(trunk))
            if pooling:
                hidden += _spread(mix(_pool(side_activation(side(x)))))
            return second(between(hidden)).add_(trunk)

        return run


def _spread(channels: Tensor) -> Tensor:
    return channels.to(PRECISION)[:, :, None, None]


def _pool(x: Tensor, for_value: bool = False) -> Tensor:
    mean, size = x.mean((2, 3), dtype=torch.float32), (x.shape[-1] - 14) / 10
    third = mean * (size**2 - 0.1) if for_value else x.amax((2, 3)).float()
    return torch.cat([mean, mean * size, third], 1)


def inputs(planes: Tensor, scalars: Tensor, moves: Tensor) -> tuple[Tensor, Tensor]:
    """KataGo's inputs from ours. `planes` has the latest three positions of each game and `moves`
    its latest five moves, newest first; a move is a point's index, the next for a pass, or -1."""
    games, _, points = planes.shape
    spatial = torch.zeros(games, points, PLANES, dtype=PRECISION, device=DEVICE)
    for ours, theirs in SHARED.items():
        spatial[..., theirs] = planes[:, 0] >> ours & 1
    spatial[..., 9:14] = moves[:, None] == torch.arange(points, device=DEVICE)[:, None]
    spatial[..., 15:17] = (planes[:, 1:] >> features.CAUGHT & 1).mT
    overall = torch.zeros(games, SCALARS, device=DEVICE)
    overall[:, :HISTORY] = moves == points
    overall[:, 5] = scalars[:, features.KOMI] * (features.KOMI_UNIT / POINTS_UNIT)
    overall[:, 6], overall[:, 7] = 1, 0.5  # positional superko
    overall[:, 14], overall[:, 18] = scalars[:, features.PASSED], scalars[:, features.PARITY]
    return spatial.view(games, math.isqrt(points), -1, PLANES).permute(0, 3, 1, 2), overall


class Teacher:
    def __init__(self, path: Path) -> None:
        try:
            self._read(_File(gzip.decompress(path.read_bytes())))
        except OSError, EOFError, ValueError, RuntimeError, zlib.error:
            raise InputError(
                f"{path} is not a KataGo network of version 8 (the g170 run) in a .bin.gz file"
            ) from None

    def _read(self, file: _File) -> None:
        if file.header(3) != [8, PLANES, SCALARS]:
            raise ValueError("another version")
        blocks = file.header(6)[0]
        self.stem, self.stem_scalars = file.convolution(), file.matrix()
        self.trunk = [*(file.block() for _ in range(blocks)), file.activation()]
        file.words(1)
        self.policy_in, self.side = file.convolution(), file.convolution()
        self.side_activation, self.mix = file.activation(), file.matrix()
        self.policy_activation, self.policy = file.activation(), file.convolution()
        self.passing = file.matrix()
        file.words(1)
        self.value_in, self.value_activation = file.convolution(), file.activation()
        self.summary = file.affine()
        file.words(1)
        self.outcome, self.score, self.owner = file.affine(), file.affine(), file.convolution()

    def __call__(self, spatial: Tensor, overall: Tensor) -> Opinion:
        x = self.stem(spatial) + _spread(self.stem_scalars(overall))
        for layer in self.trunk:
            x = layer(x)
        pooled = _pool(self.side_activation(self.side(x)))
        policy = self.policy(self.policy_activation(self.policy_in(x) + _spread(self.mix(pooled))))
        hidden = self.value_activation(self.value_in(x))
        summary = self.summary(_pool(hidden, for_value=True)).relu()
        outcome, score = self.outcome(summary), self.score(summary)
        return Opinion(
            torch.cat([policy.flatten(1).float(), self.passing(pooled)], 1),
            self.owner(hidden).flatten(1).float().tanh(),
            (outcome[:, 0] - outcome[:, 1]).sigmoid(),
            POINTS_UNIT * score[:, 2],
            POINTS_UNIT * functional.softplus(score[:, 1]),
        )

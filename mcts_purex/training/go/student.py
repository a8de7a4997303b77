"""The Go network as PyTorch trains it. `games/go/network.py` runs what `export` returns."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from mcts_purex.compiled.struct import Array
from mcts_purex.games.go import features
from mcts_purex.games.go.network import COUNT_SCALES, SUMMARY

WEIGHTS = {"policy": 1, "value": 3, "ownership": 3, "lead": 0.3, "deviation": 0.1}


def _pool(x: Tensor) -> Tensor:
    return torch.cat([x.mean((2, 3)), x.amax((2, 3))], 1)


def _spread(channels: Tensor) -> Tensor:
    return channels[:, :, None, None]


class Student(nn.Module):
    """A residual tower. Every second block, and the head, is biased by the whole board.

    Filters are standardised in place of batch normalisation, whose statistics would differ from
    one size of board to the next.
    """

    def __init__(self, blocks: int, width: int) -> None:
        super().__init__()
        layers = range(2 * blocks)
        self.stem = nn.Conv2d(features.PLANES, width, 3, padding=1, bias=False)
        self.stem_scalars = nn.Linear(features.SCALARS, width)
        self.filters = nn.ParameterList(0.1 * torch.randn(width, 9 * width) for _ in layers)
        self.gains = nn.Parameter(torch.tensor([1.5, 0.3]).repeat(blocks)[:, None].repeat(1, width))
        self.biases = nn.Parameter(torch.zeros(2 * blocks, width))
        self.mixes = nn.ModuleList(nn.Linear(2 * width, width, False) for _ in range(blocks // 2))
        self.head, self.head_mix = nn.Linear(width, width, False), nn.Linear(2 * width, width)
        self.pointwise = nn.Linear(width, 8)  # policy and ownership; a GPU is slow with just two
        self.summary = nn.Linear(2 * width + features.SCALARS + len(COUNT_SCALES), SUMMARY)
        self.overall = nn.Linear(SUMMARY, 4)  # the pass, the value, the lead and its deviation
        self.scales = nn.Buffer(torch.tensor(COUNT_SCALES))

    def hidden(self) -> list[Tensor]:
        """The matrices that lie between two layers of learned features."""
        layers = *self.mixes, self.head, self.head_mix, self.summary
        return [*self.filters, *(layer.get_parameter("weight") for layer in layers)]

    def tower(self) -> Tensor:
        """By layer, output, row, column and input."""
        filters = torch.stack([*self.filters])
        layers, width, inputs = filters.shape
        standard = functional.layer_norm(filters, [inputs], eps=1e-8)
        return (standard * (self.gains[..., None] / inputs**0.5)).view(layers, width, 3, 3, width)

    def forward(self, planes: Tensor, scalars: Tensor) -> tuple[Tensor, ...]:
        """Logits of the moves, of owning each point and of winning; the lead and its deviation."""
        size = math.isqrt(planes.shape[1])
        shifts = torch.arange(features.PLANES, dtype=planes.dtype, device=planes.device)
        x = (planes.view(-1, size, size, 1) >> shifts & 1).float().permute(0, 3, 1, 2)
        x = (self.stem(x) + _spread(self.stem_scalars(scalars))).relu_()
        filters = self.tower().to(x.dtype).permute(0, 1, 4, 2, 3).unbind()
        biases = self.biases.to(x.dtype).unbind()
        for layer in range(0, len(filters), 2):
            bias = biases[layer][None]
            if layer % 4:
                bias = bias + self.mixes[layer // 4](_pool(x))
            hidden = (functional.conv2d(x, filters[layer], padding=1) + _spread(bias)).relu_()
            x = (x + functional.conv2d(hidden, filters[layer + 1], biases[layer + 1], 1, 1)).relu_()
        x = (self.head(x.permute(0, 2, 3, 1)) + self.head_mix(_pool(x))[:, None, None]).relu_()
        policy, owning = self.pointwise(x)[..., :2].flatten(1, 2).float().unbind(2)
        komi = scalars[:, features.KOMI] * features.KOMI_UNIT
        count = (owning.detach() / 2).tanh().sum(1) + komi
        seen = [
            _pool(x.permute(0, 3, 1, 2)).float(),
            scalars,
            (count[:, None] / self.scales).tanh(),
        ]
        passing, winning, more, spread = self.overall(self.summary(torch.cat(seen, 1)).relu()).T
        logits = torch.cat([policy, passing.float()[:, None]], 1)
        return logits, owning, winning.float(), count + size * more.float(), spread.float()

    def losses(
        self, planes: Tensor, scalars: Tensor, logits: Tensor, ownership: Tensor, outcome: Tensor
    ) -> dict[str, Tensor]:
        """The first three are divergences from the teacher, in nats."""
        ours, owning, winning, lead, spread = self(planes, scalars)
        size, target = math.isqrt(planes.shape[1]), logits.softmax(1)
        ours = ours.masked_fill(logits.isinf(), -1e4).log_softmax(1)
        return {
            "policy": (target.xlogy(target) - target * ours).sum(1).mean(),
            "value": _divergence(winning, outcome[:, 0]),
            "ownership": _divergence(owning, (1 + ownership) / 2),
            "lead": functional.smooth_l1_loss(lead, outcome[:, 1]) * (3 / size),
            "deviation": functional.smooth_l1_loss(spread, outcome[:, 2].log1p()),
        }

    def loss(self, *batch: Tensor) -> Tensor:
        return torch.stack([WEIGHTS[name] * x for name, x in self.losses(*batch).items()]).sum()

    @torch.no_grad()
    def export(self) -> dict[str, Array]:
        """Half floats. A matrix has a row for each input, and a filter one for each offset too."""
        tensors = {
            "stem": self.stem.weight.permute(2, 3, 1, 0),
            "tower": self.tower().permute(0, 2, 3, 4, 1),
            "tower_bias": self.biases,
            "mixes": torch.stack([mix.get_parameter("weight").T for mix in self.mixes]),
        }
        for name, layer in self.named_children():
            if isinstance(layer, nn.Linear):
                outputs = 2 if layer is self.pointwise else None
                tensors[name] = layer.weight[:outputs].T
                if layer.bias is not None:
                    tensors[f"{name}_bias"] = layer.bias[:outputs]
        return {name: x.detach().half().contiguous().cpu().numpy() for name, x in tensors.items()}


def _divergence(logits: Tensor, chances: Tensor) -> Tensor:
    entropy = -(chances.xlogy(chances) + (1 - chances).xlogy(1 - chances)).mean()
    return functional.binary_cross_entropy_with_logits(logits, chances) - entropy

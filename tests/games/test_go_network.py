import math

import numpy as np
import pytest

from mcts_purex.games.go import features, network

BLOCKS, WIDTH = 4, 24


def random_weights(rng):
    seen = 2 * WIDTH + features.SCALARS + len(network.COUNT_SCALES)
    affine = {
        "stem_scalars": (features.SCALARS, WIDTH),
        "head_mix": (2 * WIDTH, WIDTH),
        "pointwise": (WIDTH, 2),
        "summary": (seen, network.SUMMARY),
        "overall": (network.SUMMARY, 4),
    }
    shapes = affine | {f"{name}_bias": shape[1:] for name, shape in affine.items()}
    shapes |= {"stem": (3, 3, features.PLANES, WIDTH), "head": (WIDTH, WIDTH)}
    shapes |= {"tower": (2 * BLOCKS, 3, 3, WIDTH, WIDTH), "tower_bias": (2 * BLOCKS, WIDTH)}
    shapes["mixes"] = BLOCKS // 2, 2 * WIDTH, WIDTH
    return {name: rng.normal(0, 0.08, shape).astype(np.float16) for name, shape in shapes.items()}


def reference(weights, size, planes, scalars):
    """The network by its definition, in doubles."""
    w = {name: table.astype(float) for name, table in weights.items()}

    def convolve(x, filters):
        padded = np.pad(x, [(1, 1), (1, 1), (0, 0)])
        offsets = np.ndindex(3, 3)
        return sum(padded[y : y + size, x : x + size] @ filters[y, x] for y, x in offsets)

    def pool(x):
        return np.concatenate([x.mean((0, 1)), x.max((0, 1))])

    def affine(x, name):
        return x @ w[name] + w[f"{name}_bias"]

    x = planes.reshape(size, size, 1) >> np.arange(features.PLANES) & 1
    x = (convolve(x, w["stem"]) + affine(scalars, "stem_scalars")).clip(0)
    for block, first in enumerate(range(0, len(w["tower"]), 2)):
        bias = w["tower_bias"][first] + (pool(x) @ w["mixes"][block // 2] if block % 2 else 0)
        hidden = (convolve(x, w["tower"][first]) + bias).clip(0)
        x = (x + convolve(hidden, w["tower"][first + 1]) + w["tower_bias"][first + 1]).clip(0)
    x = (x @ w["head"] + affine(pool(x), "head_mix")).clip(0)
    logits, owning = affine(x, "pointwise").reshape(-1, 2).T
    count = np.tanh(owning / 2).sum() + scalars[features.KOMI] * features.KOMI_UNIT
    seen = np.concatenate([pool(x), scalars, np.tanh(count / np.array(network.COUNT_SCALES))])
    passing, winning, more, spread = affine(affine(seen, "summary").clip(0), "overall")
    overall = [1 / (1 + math.exp(-winning)), count + size * more, max(math.expm1(spread), 0)]
    return np.append(logits, passing), np.tanh(owning / 2), overall


def test_the_kernel_is_the_network_on_every_size_and_in_every_orientation(tmp_path):
    weights = random_weights(rng := np.random.default_rng(0))
    np.savez(tmp_path / "net.npz", **weights)
    net = network.load_network(tmp_path / "net.npz")
    for turn, size in enumerate([19, 2, 9, 13, 3, 10, 18, 5, 9, 8]):  # each leaves its traces
        planes = (rng.integers(1 << 16, size=(3, size**2)).astype(np.uint16)).min(0) | 1
        scalars, symmetry = rng.normal(0, 0.3, features.SCALARS).astype(np.float32), turn % 8
        network.forward(net, size, planes, scalars, symmetry)
        order = np.arange(size**2).reshape(size, size)
        order = order[:: -1 if symmetry & 1 else 1, :: -1 if symmetry & 2 else 1]
        order = (order.T if symmetry & 4 else order).ravel()
        logits, ownership, overall = reference(weights, size, planes[order], scalars)
        assert net.logits[[*order, size**2]] == pytest.approx(logits, abs=2e-3)
        assert net.ownership[order] == pytest.approx(ownership, abs=1e-3)
        assert [net.chance, net.lead, net.deviation] == pytest.approx(overall, 1e-3, 5e-3)

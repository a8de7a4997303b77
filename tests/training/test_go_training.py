import json
import os
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import program, run

pytest.importorskip("torch")

import torch

from mcts_purex import InputError
from mcts_purex.games.go import Go, features
from mcts_purex.games.go import network as kernel
from mcts_purex.games.go.notation import Record, name_at, replay_commands
from mcts_purex.training import shards
from mcts_purex.training.go import labels, pipeline, selfplay
from mcts_purex.training.go.lockstep import Lockstep
from mcts_purex.training.go.student import Student
from mcts_purex.training.go.teacher import Teacher

CONFIGURATION = (
    "koRule=POSITIONAL,scoringRule=AREA,taxRule=NONE,multiStoneSuicideLegal=false,hasButton=false,"
    "whiteHandicapBonus=0,friendlyPassOk=false,numSearchThreads=1,numEigenThreadsPerModel=1,"
    "logAllGTPCommunication=false,logSearchInfo=false"
)


@pytest.fixture(scope="module")
def network():
    if not (path := os.environ.get("KATAGO_NETWORK")):
        pytest.skip("set KATAGO_NETWORK")
    return Path(path)


def mirrored(index, size):
    """KataGo counts rows from the top, and its network is not quite symmetric."""
    return name_at(size - 1 - index // size, index % size) if index < size**2 else "pass"


@pytest.mark.parametrize(("size", "komi", "every"), [(9, 7.5, 3), (6, -3, 4), (13, 6, 16)])
def test_the_teacher_says_what_katago_does(network, size, komi, every):
    katago, teacher, rng = program("katago"), Teacher(network), np.random.default_rng(size)
    games, record, commands, ours = Lockstep(size, 1), Record(size, komi), [], []
    games.begin(0, record.goban())
    while True:
        games.advance()
        opinion = selfplay.consult(teacher, games)
        if len(record.names) % every == 0 or "pass" in record.names[-1:]:
            commands += [*replay_commands(Go(), str(record)), "kata-raw-nn 0"]
            ours.append(
                [part[0].cpu().numpy() for part in (opinion.logits.softmax(1), *opinion[1:])]
            )
            ours[-1].append(1 if games.white[0] else -1)
        moves = selfplay.choose(opinion.logits, np.ones(1), rng)
        record.names.append(mirrored(moves[0], size))
        if len(games.choose(moves)):
            break
    command = [katago, "gtp", "-model", network, "-config", os.devnull]
    replies = subprocess.run(
        [*command, "-override-config", CONFIGURATION],
        input="\n".join([*commands, "quit\n"]),
        capture_output=True,
        text=True,
    ).stdout.split("= symmetry")[1:]
    errors = []
    for (policy, ownership, value, lead, _, sign), reply in zip(ours, replies, strict=True):

        def after(key, count=1, words=reply.split()):  # noqa: B008
            return np.array(words[words.index(key) + 1 :][:count], float)

        theirs = np.append(after("policy", size**2), after("policyPass"))
        assert (np.isnan(theirs) == (policy == 0)).all()
        differences = [
            np.nan_to_num(theirs) - policy,
            after("whiteOwnership", size**2) - sign * ownership,
            after("whiteWin") - after("whiteLoss") - sign * (2 * value - 1),
            (after("whiteLead") - sign * lead) / 10,
        ]
        errors.append(np.abs(np.concatenate(differences)).max())
    # Our ladders leave out KataGo's special case for double kos.
    assert len(errors) > 8 and np.quantile(errors, 0.9) < 0.002, errors


def test_a_file_that_is_no_network_is_named(tmp_path):
    (tmp_path / "net.bin.gz").write_text("none")
    with pytest.raises(InputError, match=r"net\.bin\.gz"):
        selfplay.recipe(tmp_path / "net.bin.gz")


@pytest.fixture(scope="module")
def folder(network, tmp_path_factory):
    folder, recipe = tmp_path_factory.mktemp("go"), selfplay.recipe(network, 200)
    for path in shards.claim(folder, recipe, 1, 400):
        shards.write_shard(path, recipe, 1)
    return folder


def test_a_shard_depends_only_on_its_seed(network):
    recipe = selfplay.recipe(network, 12)
    first, again, other = (recipe.play(random.Random(seed))["planes_9"] for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_labels_turn_with_the_board_and_are_the_movers(folder):
    planes, scalars, logits, ownership, outcome = labels.load(shards.stored(folder, "go"))[9].draw(
        81 * 400
    )
    ours, theirs = (planes >> plane & 1 == 1 for plane in (features.OURS, features.THEIRS))
    assert logits[:, :81][ours | theirs].isinf().all() and logits[:, 81].isfinite().all()
    assert ownership[ours].mean() > 0.3 and ownership[theirs].mean() < -0.3
    counted = ownership.sum(1) + scalars[:, features.KOMI] * features.KOMI_UNIT
    assert (counted - outcome[:, 1]).abs().median() < 4
    clear = outcome[outcome[:, 1].abs() > 3]
    assert ((clear[:, 1] > 0) == (clear[:, 0] > 0.5)).float().mean() > 0.9


def test_the_kernel_runs_what_the_student_exports(tmp_path):
    torch.manual_seed(0)
    student = Student(3, 24)
    torch.nn.init.normal_(student.biases, std=0.2)
    np.savez(tmp_path / "net.npz", **student.export())
    net, rng = kernel.load_network(tmp_path / "net.npz"), np.random.default_rng(0)
    planes, scalars = rng.integers(1 << 16, size=(1, 49), dtype=np.uint16), rng.random((1, 5), "f4")
    kernel.forward(net, 7, planes[0], scalars[0], 0)
    with torch.no_grad():
        inputs = torch.from_numpy(planes.view(np.int16)), torch.from_numpy(scalars)
        logits, owning, winning, lead, _ = (part[0] for part in student(*inputs))
    assert net.logits[:50] == pytest.approx(logits.numpy(), abs=0.002)
    assert net.ownership[:49] == pytest.approx((owning / 2).tanh().numpy(), abs=0.002)
    assert [net.chance, net.lead] == pytest.approx([winning.sigmoid().item(), lead.item()], 0.005)


def test_training_learns(folder, tmp_path):
    options = "--blocks 2 --width 16 --batch 16 --steps 150".split()
    done = run("train-go", folder, "--out", tmp_path / "new.npz", *options)
    untrained = pipeline.check(Student(2, 16), labels.load([folder / "00000.npz"]))["9x9"]
    trained = json.loads(done.stdout)["9x9"]
    assert trained["policy"] < untrained["policy"] - 0.2 and trained["lead"] < untrained["lead"]
    assert kernel.load_network(tmp_path / "new.npz").width == 16


def test_training_refuses_what_it_cannot_use(folder, tmp_path):
    def refused(cause, folder, out=tmp_path / "new.npz", width=16):
        with pytest.raises(InputError, match=cause):
            pipeline.train(folder, out, 2, width, 1, 1, 0, print)

    refused("multiple of 8", folder, width=20)
    refused("new file", folder, out=folder / "00000.npz")
    for name in ("selfplay.json", "00000.npz"):
        (tmp_path / name).write_bytes((folder / name).read_bytes())
    refused("second shard", tmp_path)
    (tmp_path / "00001.npz").write_bytes((folder / "00001.npz").read_bytes()[:-99])
    refused(r"00001\.npz is damaged", tmp_path)

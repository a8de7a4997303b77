import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import program

pytest.importorskip("torch")

from mcts_purex import InputError
from mcts_purex.games.go import Go
from mcts_purex.games.go.notation import Record, name_at, replay_commands
from mcts_purex.training.go import selfplay
from mcts_purex.training.go.lockstep import Lockstep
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

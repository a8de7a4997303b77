"""A search of one game, from Python: owns the memory and the threads."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from mcts_purex.bandit.loop import DRAWN, explore, recommend
from mcts_purex.bandit.rules import BoundRule
from mcts_purex.bandit.spending import Limits, Spending
from mcts_purex.bandit.strategy import Choice, Strategy
from mcts_purex.compiled.random import derive
from mcts_purex.compiled.struct import aligned
from mcts_purex.defaults import HASH, MAX_HASH, MAX_THREADS
from mcts_purex.errors import InputError
from mcts_purex.games.evaluator import Position
from mcts_purex.games.game import Game
from mcts_purex.machine import free_megabytes
from mcts_purex.search import tunables as table
from mcts_purex.search.expand import expand
from mcts_purex.search.lines import descend, principal_variation
from mcts_purex.search.root import Root, interior, prepare, review
from mcts_purex.search.simulate import simulate
from mcts_purex.search.tree import AMAF, BLOCK, IDLE, NODE, RING, Tree, Walker
from mcts_purex.specs import whole

ANY_WIN = DRAWN - 1
GENERATIONS = 20_000


class Arm(NamedTuple):
    """A root move, as the search sees it now."""

    index: int  # type: ignore[assignment]  # hides the tuple's method
    code: int
    move: str
    pulls: int
    mean: float
    prior: float
    value: float  # the best estimate: exact if proven, else from the whole subtree
    visits: int
    proof: int


class Searcher:
    def __init__(
        self,
        game: Game,
        strategy: str | None = None,
        evaluator: str | None = None,
        *,
        hash_mb: int = HASH,
        threads: int = 1,
        proving: bool = True,
        tunables: Mapping[str, float] | None = None,
    ) -> None:
        self.game, self.evaluator = game, game.choose_evaluator(evaluator)
        self.tunables = table.complete(game.evaluators[self.evaluator], tunables or {})
        self.tree = tree = self._plant(hash_mb)
        tree.threads, tree.proving = whole("threads", threads, 1, MAX_THREADS), proving
        self.root = Root(tree=tree, threads=threads, reviewed=True)
        self.walkers = [self._walker(thread) for thread in range(threads)]
        self.root.priors = self.walkers[0].evaluator.has_policy
        self.use(strategy or game.strategy(evaluator))
        self.start(game.start())

    def _plant(self, hash_mb: int) -> Tree:
        size = whole("the hash size in MB", hash_mb, 1, MAX_HASH) << 20
        if hash_mb > free_megabytes():
            raise InputError(f"a hash of {hash_mb} MB is more than the free memory")
        rave = bool(self.tunables["rave"])
        nodes = size // (NODE.itemsize + rave * AMAF.itemsize)
        return Tree(
            nodes=aligned(nodes, NODE),
            amaf=aligned(nodes * rave, AMAF),
            capacity=nodes - RING - BLOCK,  # a block may overhang the ring's end
            **{name: value for name, value in self.tunables.items() if name in Tree.fields},
        )

    def _walker(self, thread: int) -> Walker:
        return Walker(
            bandit=self.root,
            pull=simulate,
            review=review,
            expand=expand,
            tree=self.tree,
            evaluator=self.game.evaluator(self.evaluator, self.tunables),
            position=self.game.start(),
            thread=thread,
        )

    def use(self, strategy: str) -> None:
        parsed = Strategy.parse(strategy)
        self.allocate_by(parsed.allocation)
        parsed.recommendation.bound  # noqa: B018  (compiles it)
        self.strategy = parsed

    def allocate_by(self, allocation: Choice) -> None:
        if allocation.rule.name == "uct":
            self.root.allocation = BoundRule(choose=interior, parameters=allocation.values["c"])
        else:
            self.root.allocation = allocation.bound

    def start(self, position: Position) -> None:
        """Move to `position` with an empty tree."""
        self.tree.position, self.tree.position_bytes = position.copy(), position.nbytes
        self.clear()

    def clear(self) -> None:
        tree = self.tree
        tree.top, tree.first, tree.count, tree.draw = 0, 0, 0, DRAWN

    def play(self, move: int) -> None:
        """Advance the root by a legal move, keeping its subtree."""
        descend(self.walkers[0], move)

    @property
    def position(self) -> Position:
        return self.tree.position

    def begin(
        self, seed: int, only: Sequence[int] = (), enough: int = ANY_WIN, mate: int = 0
    ) -> None:
        """Set up the arms. A win within `enough` plies ends the search; with `mate`, nothing else
        is looked for."""
        tree, main = self.tree, self.walkers[0]
        if mate or tree.mate_within:
            self.clear()
        tree.draw = DRAWN + 1 + (tree.draw - DRAWN) % GENERATIONS
        tree.mate_within, self.root.enough = mate, mate or enough
        for walker in self.walkers[1:]:
            walker.evaluator.random, walker.limit = derive(seed, walker.thread), 0
            tree.claims["since"][walker.thread] = IDLE
        if only:
            main.replies[: len(only)] = only
        prepare(main, seed, len(only))
        if not self.root.count:
            self.root.solved = 1

    def spending(self, limits: Limits) -> Spending:
        return Spending(self.walkers, limits, self.strategy.fixed_budget)

    def search(
        self, limits: Limits, seed: int, watch: Callable[[Spending], None] | None = None
    ) -> Spending:
        self.begin(seed)
        spending = self.spending(limits)
        spending.run(watch)
        return spending

    def warm_up(self) -> None:
        """Compile whatever a search needs, so that none of it happens on the clock."""
        position = self.position
        self.start(self.game.start())
        self.begin(0)
        explore(self.walkers[0], 0, 0)
        self.line(best := self.best())
        self.play(best.code)
        self.start(position)

    def choice(self) -> int:
        return recommend(self.walkers[0].bandit, self.strategy.recommendation.bound)

    def best(self) -> Arm:
        return self.arm(self.choice())

    def arm(self, index: int) -> Arm:
        return self._arms(range(index, index + 1))[0]

    def _arms(self, indices: range) -> list[Arm]:
        root, name, arms = self.root, self.game.move_name, []
        codes = self.tree.nodes["move"][self.tree.first :]
        arrays = codes, root.pulls, root.mean, root.prior, root.value, root.visits, root.proof
        part = slice(indices.start, indices.stop)
        rows = zip(indices, *(array[part].tolist() for array in arrays), strict=True)
        for i, code, pulls, mean, prior, value, visits, proof in rows:
            value = mean if proof else min(max(value, 0.0), 1.0)
            arms.append(Arm(i, code, name(code), pulls, mean, prior, value, visits, proof))
        return arms

    def arms(self) -> list[Arm]:
        """The recommended move, then wins, open moves by their visits, and losses."""
        chosen = self.choice() if self.root.count else None

        def rank(arm: Arm) -> tuple[bool, float, int, float]:
            decided = 0 if arm.proof in (0, DRAWN) else 1 / arm.proof
            return arm.index == chosen, decided, arm.visits, arm.value

        return sorted(self._arms(range(self.root.count)), key=rank, reverse=True)

    def line(self, arm: Arm) -> list[str]:
        walker = self.walkers[0]
        length = principal_variation(walker, arm.index)
        return [self.game.move_name(move) for move in walker.replies[:length].tolist()]

    @property
    def fullness(self) -> float:
        return min(1.0, self.tree.top / self.tree.capacity)

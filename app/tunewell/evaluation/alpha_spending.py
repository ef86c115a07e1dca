"""Alpha spending over repeated held-out tests. An alpha budget belongs to the inputs, not to any workflow."""

from collections.abc import Collection, Iterable
from datetime import datetime

from tunewell.core.clock import get_utc_now
from tunewell.core.ids import generate_id
from tunewell.core.model import FrozenModel
from tunewell.storage import Database, Repository
lazy from tunewell.evaluation.significance import compute_test_alpha


class HeldOutTest(FrozenModel):
    """The stored record of one test on held-out inputs. The user docs call it a look."""

    id: str
    at: datetime
    inputs: frozenset[str]
    """The hash of every input that the test could have sampled, whichever subset it used."""
    covers_pool: bool = False
    """False in format 1, whose `inputs` hold only the sampled subset."""
    number: int
    """The position of the test within its alpha budget, from 1."""
    level: float
    """The significance level (alpha) of the test."""
    won: bool = False


class AlphaSpendingLog:
    """Records held-out tests, and assigns each new one its alpha. Tests that share an input share one budget."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._repository = Repository(database, "looks", HeldOutTest)

    def list_tests(self) -> list[HeldOutTest]:
        """Return every test, oldest first."""
        return sorted(self._repository.list_matching(), key=lambda test: test.at)

    def list_related_tests(self, input_hashes: Iterable[str]) -> list[HeldOutTest]:
        """Return the tests that share a budget with `input_hashes`, directly or through other tests, oldest first."""
        tests = self.list_tests()
        reachable_hashes = set(input_hashes)
        related_ids: set[str] = set()
        while True:
            overlapping = [test for test in tests if not reachable_hashes.isdisjoint(test.inputs)]
            if len(overlapping) == len(related_ids):
                return overlapping
            for test in overlapping:
                if test.id not in related_ids:
                    related_ids.add(test.id)
                    reachable_hashes.update(test.inputs)

    def plan_next_test(self, input_hashes: Iterable[str]) -> HeldOutTest:
        """Return the number and alpha that the next test on `input_hashes` would have, without recording it."""
        inputs = frozenset(input_hashes)
        previous_tests = self.list_related_tests(inputs)
        number = len(previous_tests) + 1
        carried_alpha = 0.0
        if previous_tests and previous_tests[-1].won:
            carried_alpha = previous_tests[-1].level
        return HeldOutTest(
            id=generate_id(),
            at=get_utc_now(),
            inputs=inputs,
            covers_pool=True,
            number=number,
            level=compute_test_alpha(number, carried_alpha),
        )

    def spend_alpha(self, input_hashes: Iterable[str]) -> HeldOutTest:
        """Record the next test. Call this before the first case is run, so that an interrupted test still counts."""
        with self._database.open_transaction():
            return self._save_test(self.plan_next_test(input_hashes))

    def mark_won(self, test: HeldOutTest) -> None:
        """Record that `test` rejected its null hypothesis, which carries its alpha over to the next test."""
        self._save_test(test.copy_with(won=True))

    def widen_partial_records(self, input_hashes: Collection[str]) -> None:
        """Charge each format 1 test that overlaps `input_hashes` to all of them.

        A format 1 record does not show which inputs were added after the test.
        """
        with self._database.open_transaction():
            for test in self.list_tests():
                if not test.covers_pool and not test.inputs.isdisjoint(input_hashes):
                    self._save_test(test.copy_with(inputs=test.inputs.union(input_hashes), covers_pool=True))

    def import_tests(self, tests: Iterable[HeldOutTest]) -> None:
        """Record tests from another database. Their `won` flag is reset, because a file can be edited."""
        for test in tests:
            if self._repository.get_record(test.id) is None:
                self._save_test(test.copy_with(won=False))

    def _save_test(self, test: HeldOutTest) -> HeldOutTest:
        return self._repository.save_record(test.id, test)

import pytest

from tests.benchmarks.false_adoption import SCENARIOS, Scenario, count_adoptions


@pytest.mark.parametrize("name", SCENARIOS)
def test_candidate_that_is_no_better_is_adopted_in_at_most_five_percent_of_runs(name, tmp_path):
    # The rate with whole looks is about 3%, which 300 runs cannot distinguish from 5%.
    run_count = {"failing baseline": 100, "whole looks": 1500}.get(name, 300)
    assert count_adoptions(SCENARIOS[name], run_count, tmp_path) <= 0.05 * run_count


def test_simulation_adopts_a_better_candidate(tmp_path):
    def sample_score(rng, *, is_baseline):
        accuracy = 0.5 if is_baseline else 0.9
        return float(rng.random() < accuracy)

    assert count_adoptions(Scenario(sample_score), 10, tmp_path) == 10

"""Use cases that propose and evaluate candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tunewell.application.results.configs import SubmittedProposalResult
from tunewell.application.results.diagnosis import BaselineResult, PowerResult
from tunewell.core.errors import InvalidInputError, NotFoundError
from tunewell.core.jobs import Job
from tunewell.evaluation.significance import FIRST_TEST_ALPHA
from tunewell.evaluation.train_evaluator import ScoredPrediction, TrainEvaluator
from tunewell.stats.intervals import compute_binomial_interval
from tunewell.stats.power import compute_minimum_detectable_effect
from tunewell.tuning.code_generation import CodeGenerationService
from tunewell.tuning.error_analysis import Diagnosis, diagnose_config
from tunewell.tuning.evolution.service import EvolutionService
from tunewell.tuning.pareto_front import Program
from tunewell.tuning.promotion import PromotionService
from tunewell.tuning.provable_gain import ProvableGain
from tunewell.tuning.round import Round
from tunewell.tuning.scoreboard import Scoreboard
from tunewell.tuning.service import TuningService
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.config import Candidate, PipelineConfig, Skill
from tunewell.workflows.diff import describe_changes


@dataclass(frozen=True)
class ProposalContext:
    """The inputs of candidate generation. None of them gives access to the held-out set."""

    active_config: PipelineConfig
    baseline_config: PipelineConfig
    train_evaluator: TrainEvaluator


@dataclass(frozen=True, kw_only=True)
class TuningUseCases:
    """Runs rounds, diagnoses, code generation and skill evolution. None of them changes the active version."""

    workflow_service: WorkflowService
    version_service: VersionService
    tuning_service: TuningService
    promotion_service: PromotionService
    code_generation_service: CodeGenerationService
    evolution_service: EvolutionService

    def list_rounds(self, record: WorkflowRecord) -> list[Round]:
        """Return the rounds of `record`, oldest first."""
        return self.tuning_service.round_repository.list_rounds(record)

    def get_scoreboard(self, record: WorkflowRecord) -> Scoreboard:
        """Return the rounds of `record`, with the version and the recommendation that they have led to."""
        rounds = self.list_rounds(record)
        return Scoreboard(
            record=record,
            rounds=rounds,
            versions=self.version_service.list_versions(record),
            recommendation=self.promotion_service.get_valid_recommendation(record),
            required_minutes=self.tuning_service.estimate_required_minutes(record, rounds),
        )

    def estimate_provable_gain(self, record: WorkflowRecord, job: Job) -> ProvableGain:
        """Estimate the gain that the next round of `record` can prove."""
        return self.tuning_service.estimate_provable_gain(record, job)

    def run_round(
        self,
        name: str,
        job: Job,
        minutes: float | None = None,
        candidates: Sequence[Candidate] = (),
        *,
        search_further: bool = False,
    ) -> Round:
        """Search on the train set, with `candidates` included, and run at most one held-out test.

        With `search_further`, the search goes on even if a predictor is a clear winner. A recommendation creates its
        approval request.
        """
        round_record = self.tuning_service.run_round(name, job, minutes, candidates, search_further=search_further)
        self._request_approval(name, round_record, job)
        return round_record

    def evaluate_candidate(self, name: str, candidate: Candidate, job: Job) -> Round:
        """Test `candidate` on the held-out set, which spends alpha. A recommendation creates its approval request."""
        round_record = self.tuning_service.evaluate_candidate(name, candidate, job)
        self._request_approval(name, round_record, job)
        return round_record

    def evaluate_proposal(self, name: str, digest: str, job: Job) -> Round:
        """Call `evaluate_candidate` with the stored proposal whose config has `digest`."""
        for candidate in self.workflow_service.get_workflow(name).proposals:
            if candidate.config.digest == digest:
                return self.evaluate_candidate(name, candidate, job)
        raise NotFoundError(
            f"No pending proposal has the digest {digest}. It may have been evaluated already. Propose it again.",
            code="proposal_not_found",
            digest=digest,
        )

    def measure_baseline(self, name: str, job: Job) -> BaselineResult:
        """Score the active version on the train set."""
        evaluator, config = self.tuning_service.evaluate_active_version(name, job)
        scores = [result.score for result in evaluator.get_results(config)]
        held_out_count = self.workflow_service.get_workflow(name).draft.held_out.count
        return BaselineResult(
            score=evaluator.compute_accuracy(config),
            case_count=len(scores),
            interval=compute_binomial_interval(sum(scores), len(scores)),
            power=PowerResult(
                held_out_count=held_out_count,
                minimum_detectable_effect=compute_minimum_detectable_effect(held_out_count, FIRST_TEST_ALPHA),
            ),
        )

    def diagnose_active_version(self, name: str, job: Job) -> Diagnosis:
        """Group the train set failures of the active version by cause."""
        evaluator, config = self.tuning_service.evaluate_active_version(name, job)
        return diagnose_config(evaluator, config)

    def create_proposal_context(self, name: str, job: Job) -> ProposalContext:
        """Authorize train set evaluation, and return the inputs for a candidate generation strategy."""
        record = self.workflow_service.get_workflow(name)
        active_config = self.version_service.get_version(record).config
        evaluator = self.tuning_service.create_train_evaluator(name, job, [active_config])
        return ProposalContext(active_config, record.draft.build_baseline_config(), evaluator)

    def submit_proposal(
        self, name: str, hypothesis: str, *, instruction: str | None = None, code: str | None = None
    ) -> SubmittedProposalResult:
        """Store a candidate that has either an `instruction` or `code`, for a later evaluation or round."""
        instruction = (instruction or "").strip()
        if bool(instruction) == bool(code):
            raise InvalidInputError("Exactly one of instruction and code is required.", code="proposal_ambiguous")
        record = self.workflow_service.get_workflow(name)
        active_config = self.version_service.get_version(record).config
        if code:
            candidate = self.submit_code(name, code, hypothesis)
        else:
            baseline_config = record.draft.build_baseline_config()
            # An instruction has no effect on a config that calls no language model.
            base_config = active_config if active_config.uses_llm else baseline_config
            config = base_config.copy_with(instruction=instruction, train_set_digest=baseline_config.train_set_digest)
            candidate = Candidate(config=config, hypothesis=hypothesis.strip())
            self.workflow_service.propose_candidate(name, candidate)
        return SubmittedProposalResult(
            digest=candidate.config.digest, changes=describe_changes(active_config, candidate.config)
        )

    def add_user_rules(self, name: str, rules: Sequence[str]) -> None:
        """Append natural-language rules, which each later round tries as candidates."""
        self.workflow_service.update_user_rules(name, lambda existing_rules: (*existing_rules, *rules))

    def set_user_rules(self, name: str, rules: Sequence[str]) -> None:
        """Replace the natural-language rules. Blank and repeated rules are dropped."""
        self.workflow_service.update_user_rules(name, lambda _: tuple(rules))

    def submit_code(self, name: str, code: str, hypothesis: str) -> Candidate:
        """Store `code` as a candidate without running it."""
        return self.code_generation_service.submit_code(name, code, hypothesis)

    def generate_code(self, name: str, job: Job) -> Candidate:
        """Generate code, repair it from its train set failures, and store the best attempt as a candidate."""
        return self.code_generation_service.generate_code(name, job)

    def evaluate_code(self, name: str, code: str, job: Job) -> list[ScoredPrediction]:
        """Run `code` on the whole train set. It is not stored as a candidate."""
        config = self.workflow_service.get_workflow(name).draft.build_baseline_config().copy_with(code=code)
        evaluator = self.tuning_service.create_train_evaluator(name, job, [config])
        return evaluator.evaluate_config(config, len(evaluator.examples))

    def evolve_skills(self, name: str, minutes: float, job: Job) -> list[Program]:
        """Run skill evolution for at most `minutes`, and return the new programs."""
        return self.evolution_service.evolve_skills(name, minutes, job)

    def review_skills(self, name: str, accepted_skills: Mapping[int, Skill | None], actor: str, job: Job) -> None:
        """Record, for each pending program number, its skill as the user accepted it, or None for a rejection."""
        self.evolution_service.review_skills(name, accepted_skills, actor, job)

    def _request_approval(self, name: str, round_record: Round, job: Job) -> None:
        if round_record.outcome == "recommend":
            self.promotion_service.request_approval(name, job, round_record.number)

"""Evolution of programs from the Pareto front within a time budget, and the user's review of their skills."""

import logging
import math
from collections.abc import Mapping, Sequence
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from tunewell.core.clock import get_utc_now
from tunewell.core.errors import InvalidStateError
from tunewell.core.formatting import format_count, format_duration
from tunewell.core.jobs import Job, MessageEvent, ProgressEvent
from tunewell.evaluation.time_budget import TimeBudget
from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.safety.approvals import validate_actor
from tunewell.safety.authorization import Authorizer
from tunewell.tuning.error_analysis import build_failure_sample
from tunewell.tuning.evolution.mutation import Mutation, generate_mutation, import_skills, recombine_skills
from tunewell.tuning.pareto_front import Program, ProgramState
from tunewell.tuning.service import TuningService
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.versioning.run_authorization import authorize_run
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.components import ConstrainedDecoding
from tunewell.workflows.config import PipelineConfig, Skill

_VALIDATION_FRACTION = 2 / 3
_MAX_VALIDATION_ROW_COUNT = 60
_REFLECTION_ROW_COUNT = 40
_MAX_CONSECUTIVE_FAILURES = 8
"""Evolution ends after this many consecutive attempts that give no new program."""
_EXPLORATION_PERIOD = 3
"""One attempt in this many takes its parent from the whole front, in rotation. The others take the most accurate."""

_logger = logging.getLogger(__name__)


class _TrainSplit(NamedTuple):
    """Disjoint parts of the train set, because a skill overfits the rows from which it was generated."""

    validation: TrainEvaluator
    reflection: TrainEvaluator


class EvolutionService:
    """Evolves skills. It activates nothing: programs on the Pareto front enter the next round as candidates."""

    def __init__(
        self,
        workflow_service: WorkflowService,
        version_service: VersionService,
        pipeline_factory: PipelineFactory,
        tuning_service: TuningService,
        authorizer: Authorizer,
    ) -> None:
        self.program_repository = tuning_service.program_repository
        self._workflow_repository = workflow_service.repository
        self._version_service = version_service
        self._pipeline_factory = pipeline_factory
        self._tuning_service = tuning_service
        self._authorizer = authorizer

    def evolve_skills(self, name: str, minutes: float, job: Job) -> list[Program]:
        """Evolve for up to `minutes`, and return the new programs.

        A program with a new skill awaits review, unless the mode of "evolve_skills" is advisory.
        """
        workflow = self._workflow_repository.get_workflow(name)
        definition = workflow.get_confirmed_definition(require_current=True)
        time_budget = TimeBudget(job, minutes, held_out_count=0)
        root = self._build_root_config(workflow)
        previous_count = len(self.program_repository.list_programs(workflow))

        with self._workflow_repository.locks.lock_workflow(workflow, "tune"):
            summary = f"Evolve skills for “{workflow.name}” for up to {format_duration(time_budget.total_seconds)}."
            authorize_run(self._authorizer, workflow, summary, job, [root], operations=("evolve_skills",))
            with job.pause_clock():
                self._pipeline_factory.fetch_models(workflow, [*definition.task.encoders, *definition.task.models], job)
            pipeline = self._pipeline_factory.get_pipeline(workflow)
            split = _split_train_set(TrainEvaluator(pipeline, definition.train.digest, job))
            with time_budget.limit_duration(time_budget.get_remaining_seconds()):
                if all(program.config != root for program in self.program_repository.list_current_programs(workflow)):
                    self._add_program(workflow, split.validation, Mutation(root, "Where evolution starts."), None)
                self._evolve_programs(workflow, split, time_budget, job)

        new_programs = self.program_repository.list_programs(workflow)[previous_count:]
        summary = f"Evolved {format_count(len(new_programs), 'program')} for “{workflow.name}”."
        self._workflow_repository.log_event(workflow, summary)
        _logger.info("Evolved %d programs for workflow %s.", len(new_programs), workflow.id)
        return new_programs

    def review_skills(self, name: str, decisions: Mapping[int, Skill | None], actor: str, job: Job) -> None:
        """Accept or reject the skills of pending programs. An edited skill is evaluated again.

        Args:
            decisions: For each program number, the skill as accepted, or None to reject it.
        """
        workflow = self._workflow_repository.get_workflow(name)
        actor = validate_actor(actor)
        pending = {program.number: program for program in self.program_repository.list_pending_programs(workflow)}
        if invalid_numbers := decisions.keys() - pending.keys():
            number = min(invalid_numbers)
            raise InvalidStateError(
                f"Program {number} is not waiting for review.", code="program_not_pending", number=number
            )

        for number, skill in decisions.items():
            program = pending[number].copy_with(state="accepted" if skill else "rejected", reviewed_by=actor)
            if skill and skill != program.skill:
                program = self._apply_skill_edit(workflow, program, skill, job)
            self.program_repository.save_program(workflow, program)
            summary = f"{program.state.capitalize()} the skill of program {number} of “{workflow.name}”."
            self._workflow_repository.log_event(workflow, summary, actor, program=program.config.digest)

    def _apply_skill_edit(self, workflow: WorkflowRecord, program: Program, edited: Skill, job: Job) -> Program:
        config = program.config.copy_with(
            skills=tuple(edited if skill == program.skill else skill for skill in program.config.skills),
            train_set_digest=workflow.draft.build_baseline_config().train_set_digest,
        )
        parent = self.program_repository.get_ancestry(workflow, program)[-2]
        job.report_event(ProgressEvent(message=f"Measuring the edited skill “{edited.title}”"))
        split = _split_train_set(self._tuning_service.create_train_evaluator(workflow.id, job, [config]))
        return _evaluate_program(split.validation, program.copy_with(config=config, skill=edited), parent.config)

    def _build_root_config(self, workflow: WorkflowRecord) -> PipelineConfig:
        """Return the active config on the current train set, or version 0 if the active version is code."""
        root = workflow.draft.build_baseline_config()
        active = self._version_service.get_version(workflow).config
        if active.code is None:
            root = active.copy_with(train_set_digest=root.train_set_digest)
        if root.uses_llm and workflow.draft.task.allows_step(ConstrainedDecoding()):
            root = root.add_steps(ConstrainedDecoding())
        return root

    def _evolve_programs(self, workflow: WorkflowRecord, split: _TrainSplit, time_budget: TimeBudget, job: Job) -> None:
        failure_count = 0
        while failure_count < _MAX_CONSECUTIVE_FAILURES:
            programs = self.program_repository.list_programs(workflow)
            attempt = len(programs) + failure_count
            parent = _select_parent(self.program_repository.get_pareto_front(workflow), attempt)
            progress = ProgressEvent(
                message=f"Breeding from program {parent.number}",
                fraction=time_budget.get_elapsed_seconds() / time_budget.total_seconds,
                remaining_seconds=time_budget.get_remaining_seconds(),
            )
            job.report_event(progress)

            mutation = self._find_new_mutation(split.reflection, parent.config, programs, attempt)
            if mutation is None:
                failure_count += 1
                continue
            failure_count = 0
            child = self._add_program(workflow, split.validation, mutation, parent)
            job.report_event(MessageEvent(text=f"{child.hypothesis} It fixed {child.fixed} and broke {child.broke}."))

    def _find_new_mutation(
        self, evaluator: TrainEvaluator, parent: PipelineConfig, programs: Sequence[Program], attempt: int
    ) -> Mutation | None:
        """Return a mutation of `parent` that repeats none of `programs`, preferring one that needs no model call."""
        evaluator.evaluate_sample(parent, _REFLECTION_ROW_COUNT)
        known_configs = {program.config for program in programs}
        known_skills = {program.skill for program in programs if program.skill}
        accepted_skills = [program.skill for program in programs if program.skill and program.state == "accepted"]
        other_skills = [skill for skill in self.program_repository.list_accepted_skills() if skill not in known_skills]
        mutations = chain(recombine_skills(parent, accepted_skills), import_skills(evaluator, parent, other_skills))
        for mutation in mutations:
            if mutation.config not in known_configs:
                return mutation

        generated = generate_mutation(evaluator, parent, attempt)
        if generated is None or generated.config in known_configs or generated.skill in known_skills:
            return None
        return generated

    def _add_program(
        self, workflow: WorkflowRecord, evaluator: TrainEvaluator, mutation: Mutation, parent: Program | None
    ) -> Program:
        unevaluated = Program(
            config=mutation.config,
            hypothesis=mutation.hypothesis,
            number=len(self.program_repository.list_programs(workflow)),
            created=get_utc_now(),
            parent=parent.number if parent else None,
            skill=mutation.skill,
            failures=tuple(map(build_failure_sample, mutation.failures)),
            rows=0,
            accuracy=0,
            tokens=0,
            state="waiting",
        )
        program = _evaluate_program(evaluator, unevaluated, parent.config if parent else mutation.config)
        return self.program_repository.save_program(workflow, program.copy_with(state=self._get_initial_state(program)))

    def _get_initial_state(self, program: Program) -> ProgramState:
        if program.skill is None:
            return "accepted"
        if program.fixed <= program.broke:
            return "no-gain"
        needs_review = self._authorizer.policy.modes["evolve_skills"] == "enforcing"
        return "waiting" if needs_review else "accepted"


def _split_train_set(evaluator: TrainEvaluator) -> _TrainSplit:
    validation_count = min(math.ceil(_VALIDATION_FRACTION * len(evaluator.examples)), _MAX_VALIDATION_ROW_COUNT)
    return _TrainSplit(
        validation=evaluator.select_rows(slice(validation_count)),
        reflection=evaluator.select_rows(slice(validation_count, None)),
    )


def _select_parent(pareto_front: Sequence[Program], attempt: int) -> Program:
    cycle, position = divmod(attempt, _EXPLORATION_PERIOD)
    if position:
        return pareto_front[0]
    return pareto_front[cycle % len(pareto_front)]


def _evaluate_program(evaluator: TrainEvaluator, program: Program, parent: PipelineConfig) -> Program:
    """Return `program` with its results on every row of `evaluator`."""
    evaluator.evaluate_config(parent)
    results = evaluator.evaluate_config(program.config)
    comparison = evaluator.compare_configs(program.config, parent)
    # The row with the most tokens includes the shared prompt prefix, so it is left out.
    token_counts = sorted(result.prediction.token_count for result in results)[:-1]
    return program.copy_with(
        rows=len(results),
        accuracy=evaluator.compute_accuracy(program.config),
        tokens=round(fmean(token_counts or [0])),
        fixed=comparison.wins,
        broke=comparison.losses,
    )

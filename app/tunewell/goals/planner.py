"""Drafting a plan for a goal that has no steps. The model receives the goal's text and no other user data."""

import logging
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tunewell.core.errors import TunewellError
from tunewell.core.jobs import Job, ProgressEvent
from tunewell.core.model import FrozenModel
from tunewell.core.resources import get_bundled_path
from tunewell.core.text import normalize_text
from tunewell.core.validation import validate_json_input
from tunewell.goals.control_evaluation import check_guardrails
from tunewell.goals.definition import Goal, iterate_steps
from tunewell.goals.model_guard import GoalModelGuard
from tunewell.goals.plan_format import build_plan_request, parse_plan
from tunewell.llm.model_manager import ModelManager
from tunewell.llm.protocol import generate_completion
from tunewell.safety.authorization import AuthorizationRequest, Authorizer
from tunewell.safety.predicates import PredicateContext
from tunewell.safety.resource_limits import LimitExceededError, ResourceUsage, UsageTracker

logger = logging.getLogger(__name__)

_AUTHORIZATION_SUBJECT = "goals"
_MIN_TEMPLATE_SIMILARITY = 0.6
"""From this cosine similarity on, the template's actions are fixed: a small model would add irrelevant steps."""


class DraftedGoal(FrozenModel):
    """A goal with a generated plan."""

    goal: Goal
    usage: ResourceUsage = ResourceUsage()
    """The resources that drafting used. They count toward the limits of the goal's next run."""


class _TemplateRanking(NamedTuple):
    templates: list[Goal]
    """By increasing similarity to the goal."""
    max_similarity: float


@cache
def load_goal_templates() -> list[Goal]:
    """Return the bundled goal templates, in the order of their file names."""
    paths = sorted(get_bundled_path("resources", "goal-templates").glob("*.json"))
    return [validate_json_input(Goal, path.read_bytes(), path.name) for path in paths]


class GoalPlanner:
    """Drafts plans with the default chat model, using the templates as few-shot examples."""

    def __init__(self, model_manager: ModelManager, authorizer: Authorizer) -> None:
        self._model_manager = model_manager
        self._authorizer = authorizer

    def create_draft(self, goal: Goal, base_directory: Path, job: Job) -> DraftedGoal:
        """Draft steps under the goal's own limits and guardrails. Paths and URLs are left for the user to fill in.

        A goal that has a template's text gets that template's steps, without a model call.
        """
        for template in load_goal_templates():
            if normalize_text(goal.goal) == normalize_text(template.goal):
                return DraftedGoal(goal=goal.copy_with(subtasks=template.subtasks))
        self._check_drafting_allowed(goal, base_directory)

        def check_host(host: str) -> None:
            priors = self._authorizer.policy.priors
            check_guardrails(goal, PredicateContext(priors, base_directory, hazards=["external_api"], hosts=[host]))

        limits = goal.resource_bounds
        usage_tracker = UsageTracker(limits, job, self._model_manager.get_price, ResourceUsage())
        guard = GoalModelGuard(self._model_manager, self._authorizer, job, _AUTHORIZATION_SUBJECT, limits, check_host)
        request = AuthorizationRequest(
            subject=_AUTHORIZATION_SUBJECT, summary=f"Draft a plan for “{goal.goal}”.", operations=("ask_model",)
        )
        with job.attach_observer(usage_tracker), self._model_manager.guard_models(job, guard):
            self._authorizer.authorize_action(lambda: request, job)
            planned_goal = self._generate_plan(goal, job)
            usage_tracker.check_limits()
        return DraftedGoal(goal=planned_goal, usage=usage_tracker.get_usage())

    def _check_drafting_allowed(self, goal: Goal, base_directory: Path) -> None:
        priors = self._authorizer.policy.priors
        context = PredicateContext(
            priors, base_directory, actions=["ask_model"], hazards=["llm_call"], texts=[goal.goal]
        )
        try:
            check_guardrails(goal, context)
        except LimitExceededError as error:
            raise LimitExceededError(
                f"{error} Drafting a plan asks a model, so add the steps yourself.", code="guardrail_forbids_drafting"
            ) from None

    def _generate_plan(self, goal: Goal, job: Job) -> Goal:
        """Return `goal` with generated steps, or with those of the nearest template if generation fails."""
        ranking = self._rank_templates(goal, job)
        nearest_template = ranking.templates[-1]
        fixed_actions = []
        if ranking.max_similarity >= _MIN_TEMPLATE_SIMILARITY:
            fixed_actions = [step.action for step in iterate_steps(nearest_template.subtasks)]
        model = self._model_manager.open_chat_model(self._model_manager.get_default_model().name, job)
        job.report_event(ProgressEvent(message="The model is drafting a plan"))
        completion = generate_completion(model, build_plan_request(goal, ranking.templates, fixed_actions), job)
        try:
            return goal.copy_with(subtasks=parse_plan(completion.text, nearest_template))
        except ValueError, TunewellError:
            # The request failed, was truncated, or went to a server that ignores schemas.
            logger.info("The generated plan is invalid; using the nearest template")
            return goal.copy_with(subtasks=nearest_template.subtasks)

    def _rank_templates(self, goal: Goal, job: Job) -> _TemplateRanking:
        templates = load_goal_templates()
        encoder = self._model_manager.open_encoder(self._model_manager.get_default_model("encoder").name, job)
        vectors = encoder.embed_texts([goal.goal, *(template.goal for template in templates)], job)
        similarities = vectors[1:] @ vectors[0]
        return _TemplateRanking([templates[index] for index in similarities.argsort()], float(similarities.max()))

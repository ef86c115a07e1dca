"""Generation of candidate configs, from the train set only."""

from collections.abc import Iterable, Sequence

from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.llm.catalog import load_catalog
from tunewell.tuning.error_analysis import CAUSE_DESCRIPTIONS, Diagnosis
from tunewell.tuning.remedies import DEFAULT_DEFERRAL_RATE, RemedyGenerator
from tunewell.workflows.components import NearestNeighborFewShot, PredictorCascade, get_optional_components
from tunewell.workflows.config import Candidate, PipelineConfig

_MIN_PREDICTOR_EXAMPLE_COUNT = 2
_BOOST_FACTORS = (1.5, 2, 3, 5, 8, 15, 30, 100, 1000)


def list_encoder_subsets(encoders: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Return growing subsets of `encoders`, which are ordered by cost. The last subset has all of them.

    Each has the static encoders and a prefix of the contextual encoders of one language family. Without that
    separation, a multilingual encoder would be reached only after every English one. If there are recognizers,
    each subset has one, because the first subset is evaluated however little time there is.
    """
    catalog = load_catalog()
    static_encoders = tuple(name for name in encoders if catalog[name].is_static)
    families: dict[str, list[str]] = {}
    subsets = []
    for name in encoders:
        if name not in static_encoders:
            family = families.setdefault(catalog[name].languages, [])
            family.append(name)
            subsets.append((*static_encoders, *family))
    recognizer_subsets = [subset for subset in subsets if catalog[subset[-1]].is_recognizer]
    return list(dict.fromkeys([*sorted(recognizer_subsets or subsets, key=len), encoders]))


class CandidateGenerator:
    """Proposes candidates. Each one uses only what the workflow allows, and has no step without an effect."""

    def __init__(self, evaluator: TrainEvaluator, default_config: PipelineConfig) -> None:
        """`default_config` is the workflow's version 0 on the current train set: the LLM with no steps."""
        self._evaluator = evaluator
        self._task = evaluator.task
        self._default_config = default_config
        task_type = self._task.task_type
        self._cascades: list[PredictorCascade] = []
        if len(evaluator.examples) >= _MIN_PREDICTOR_EXAMPLE_COUNT:
            self._cascades = list(filter(self._task.allows_step, PredictorCascade.list_variants(task_type)))
        self._optional_steps = [
            component_class.model_validate({})
            for component_class in get_optional_components(task_type).values()
            if not issubclass(component_class, PredictorCascade)
        ]
        self._remedy_generator = RemedyGenerator(evaluator, self._cascades, self._optional_steps)

    def propose_predictors(self) -> list[Candidate]:
        """Propose each registered predictor that supports the task type, with no LLM, the default predictor first.

        A predictor that uses encoders is proposed with each of `list_encoder_subsets`, the cheapest first.
        """
        configs = []
        for cascade in self._cascades:
            config = self._default_config.add_steps(cascade)
            subsets = [config.encoders[:1]]
            if cascade.resolve_predictor(self._task.task_type).uses_encoders:
                subsets = list_encoder_subsets(config.encoders)
            configs += [config.copy_with(encoders=encoders) for encoders in subsets]
        return self._build_candidates(configs, "The examples alone may be enough, with no model.")

    def search_thresholds(self, config: PipelineConfig, baseline: PipelineConfig) -> list[Candidate]:
        """Propose the most accurate label boost for the cascade of `config` whose recall matches the baseline's.

        Each boost is evaluated out of fold on every train row, with no model call. Ties go to the higher mean recall.
        """
        evaluator = self._evaluator
        cascade = config.cascade
        if cascade is None or not evaluator.label_balance.is_imbalanced:
            return []
        if evaluator.label_balance.protected_labels:
            boosted_labels = tuple(evaluator.list_protected_labels())
        else:
            boosted_labels = tuple(evaluator.list_minority_labels())
        if not boosted_labels:
            return []

        variants = [config]
        for boost in _BOOST_FACTORS:
            variants.append(config.add_steps(cascade.copy_with(boosted_labels=boosted_labels, boost=boost)))
        for variant in variants:
            evaluator.evaluate_config(variant)
        feasible = [variant for variant in variants if not evaluator.get_recall_rejection_reason(variant, baseline)]
        if not feasible:
            return []
        best = max(feasible, key=self._compute_accuracy_and_recall)
        return self._build_candidates([best], "A lower threshold for rare answers may miss fewer of them.")

    def propose_defaults(self, baseline: PipelineConfig) -> list[Candidate]:
        """Propose the candidates that are raced whatever the diagnosis."""
        user_steps = self._task.user_steps
        user_step_configs = [baseline.add_steps(step) for step in user_steps] if baseline.uses_llm else []
        full_config = self._default_config.add_steps(*self._optional_steps, NearestNeighborFewShot(), *user_steps)
        if self._cascades:
            full_config = full_config.add_steps(self._cascades[0].copy_with(deferral_rate=DEFAULT_DEFERRAL_RATE))
        return [
            *self._build_candidates([baseline], "The same version may do better with the examples as they are now."),
            *self._build_candidates(user_step_configs, "A step of your own."),
            *self._build_candidates([full_config], "Every component on."),
        ]

    def propose_user_rules(self, config: PipelineConfig, user_rules: Sequence[str]) -> list[Candidate]:
        """Propose `config` with the `user_rules` that it lacks as hints: all together, and then each alone."""
        new_rules = [rule for rule in user_rules if rule not in config.hints]
        if not new_rules:
            return []
        configs = [config.copy_with(hints=(*config.hints, *new_rules))]
        configs += [config.copy_with(hints=(*config.hints, rule)) for rule in new_rules]
        return self._build_candidates(configs, "A rule that you taught.")

    def propose_remedies(self, config: PipelineConfig, diagnosis: Diagnosis) -> list[Candidate]:
        """Propose changes to `config` for each finding of its `diagnosis`. There are none for code."""
        if config.code is not None:
            return []
        candidates = []
        for finding in diagnosis.findings:
            title = CAUSE_DESCRIPTIONS[finding.cause].title
            hypothesis = f"{title}: {finding.count} of {diagnosis.rows} practice rows."
            configs = self._remedy_generator.generate_configs(config, finding, diagnosis.confusions)
            candidates += self._build_candidates(configs, hypothesis)
        return [candidate for candidate in candidates if candidate.config != config]

    def _compute_accuracy_and_recall(self, config: PipelineConfig) -> tuple[float, float]:
        recall = self._evaluator.compare_recall(config, config)
        return self._evaluator.compute_accuracy(config), recall.candidate_mean if recall else 0

    def _build_candidates(self, configs: Iterable[PipelineConfig], hypothesis: str) -> list[Candidate]:
        """Normalize `configs`, and omit duplicates and the default config."""
        unique_configs = dict.fromkeys(map(self._normalize_config, configs))
        unique_configs.pop(self._default_config, None)
        return [Candidate(config=config, hypothesis=hypothesis) for config in unique_configs]

    def _normalize_config(self, config: PipelineConfig) -> PipelineConfig:
        """Remove what the workflow does not allow and what has no effect, so that equivalent configs are equal."""
        default_config = self._default_config
        allowed_steps = tuple(filter(self._task.allows_step, config.steps))
        config = config.copy_with(steps=allowed_steps, train_set_digest=default_config.train_set_digest)
        config = config.remove_inapplicable_steps(self._evaluator.training_context)
        if config.model not in self._task.models:
            config = config.copy_with(model=default_config.model)
        if config.cascade and not config.cascade.deferral_rate:
            config = config.copy_with(steps=(config.cascade,), instruction="", model=default_config.model)
        return config

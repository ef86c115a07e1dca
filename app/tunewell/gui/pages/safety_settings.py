"""The cards of the Settings page that edit the safety policy."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial
from itertools import batched

from PySide6.QtWidgets import QWidget

from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_caption, create_checkbox, create_label, list_checked_keys
from tunewell.gui.widgets.inputs import ComboBoxOption, NumberInput, ValueComboBox
from tunewell.gui.widgets.layouts import (
    STRETCH,
    FormRow,
    create_card,
    create_column,
    create_form,
    create_grid,
    create_row,
    replace_items,
)
from tunewell.safety.code_evaluators import CODE_EVALUATORS
from tunewell.safety.hazards import HAZARD_TITLES, Hazard
from tunewell.safety.policy import OPERATION_POLICIES, Operation, SafetyPolicy
from tunewell.workflows.components import COMPONENTS

_COMPONENTS_PER_ROW = 3
_PERCENTAGE_DECIMALS = 1
_PERCENT = 100


class _PolicyPanel(QWidget):
    """Saves each edit at once. The cards are rebuilt only if the policy differs from what they display."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._authorizer = context.workspace.authorizer
        self._displayed_policy: SafetyPolicy | None = None
        self._cards_layout = create_column(spacing=Spacing.M)
        self._layout = create_column(self._cards_layout, spacing=Spacing.M)
        self.setLayout(self._layout)

    def refresh_view(self) -> None:
        policy = self._authorizer.policy
        if policy != self._displayed_policy:
            self._displayed_policy = policy
            replace_items(self._cards_layout, *self._create_cards(policy))

    def _create_cards(self, policy: SafetyPolicy) -> list[QWidget]:
        raise NotImplementedError

    def _update_policy(self, **changes: object) -> None:
        def save_policy() -> None:
            self._displayed_policy = self._context.workspace.safety.update_policy(self._context.actor, **changes)

        if not self._context.try_action(save_policy):
            self._displayed_policy = None  # Rebuild the cards, so that they drop the refused value.
            self.refresh_view()


class ApprovalSettingsPanel(_PolicyPanel):
    """A checkbox for each operation, which is checked if its mode is "enforcing"."""

    def _create_cards(self, policy: SafetyPolicy) -> list[QWidget]:
        titles: dict[Operation, str] = {
            "activate": translate_text("Using a new version, or checking fewer rows (always)"),
            "change_files": translate_text("Changing files"),
            "call_outside": translate_text("Sending anything to an outside service"),
            "run_code": translate_text("Running code"),
            "evolve_skills": translate_text("Writing new skills (notes for the chat model)"),
            "write_code": translate_text("Writing code"),
            "ask_model": translate_text("Tuning, or answering rows on this computer"),
            "retrieve": translate_text("Reading and analysing data"),
        }
        trust_titles = {
            "low": translate_text("Low trust"),
            "medium": translate_text("Medium trust"),
            "high": translate_text("High trust"),
        }
        rows = []
        for operation, title in titles.items():
            checkbox = create_checkbox(title, checked=policy.modes[operation] == "enforcing")
            checkbox.toggled.connect(partial(self._save_mode, operation))
            checkbox.setEnabled(operation != "activate")
            rows.append((checkbox, create_caption(trust_titles[OPERATION_POLICIES[operation].trust_level])))
        hint = create_label(translate_text("Anything that is not ticked goes ahead, and is noted in History."), "muted")
        return [create_card(hint, create_grid(rows, stretch_column=1), title=translate_text("Ask me first before"))]

    def _save_mode(self, operation: Operation, is_enforcing: bool) -> None:
        mode = "enforcing" if is_enforcing else "advisory"
        self._update_policy(modes={**self._authorizer.policy.modes, operation: mode})


class SafetySettingsPanel(_PolicyPanel):
    """The code evaluator, the hazard check and the enforced components."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._signature_label = create_label(role="small")
        self._layout.addWidget(self._signature_label)

    def refresh_view(self) -> None:
        super().refresh_view()
        text = translate_text("History notes each change under your name, and marks these settings as {signature}.")
        self._signature_label.setText(text.format(signature=self._authorizer.policy.signature))

    def _create_cards(self, policy: SafetyPolicy) -> list[QWidget]:
        return [self._create_hazards_card(policy), self._create_components_card(policy), self._create_code_card(policy)]

    def _create_hazards_card(self, policy: SafetyPolicy) -> QWidget:
        rows: list[FormRow] = []
        for hazard, title in HAZARD_TITLES.items():
            save_prior = partial(self._save_prior, hazard)
            rows.append((title, _create_percentage_input(title, policy.priors[hazard], save_prior)))
        strategy_titles = {
            "union_bound": translate_text("Add them up"),
            "worst_case": translate_text("Take the largest"),
        }
        title = translate_text("When work has several risks")
        strategy_selector = _create_selector(
            title, strategy_titles.items(), policy.strategy, lambda name: self._update_policy(strategy=name)
        )
        rows.append((title, create_row(strategy_selector, STRETCH)))
        title = translate_text("Always ask me above")
        rows.append(
            (
                title,
                _create_percentage_input(title, policy.epsilon, lambda epsilon: self._update_policy(epsilon=epsilon)),
            )
        )
        hint = translate_text(
            "Each kind of action has an assumed chance of doing harm. These are estimates, not measurements. "
            "Work that comes to more than your limit always asks you first."
        )
        return create_card(create_label(hint, "muted"), create_form(*rows), title=translate_text("Risk limit"))

    def _create_components_card(self, policy: SafetyPolicy) -> QWidget:
        def save_components() -> None:
            self._update_policy(enforced_components=list_checked_keys(checkboxes))

        checkboxes = {}
        for name, component_class in COMPONENTS.get_classes_by_name().items():
            is_enforced = name in policy.enforced_components
            checkboxes[name] = create_checkbox(component_class.title, checked=is_enforced, on_click=save_components)
        grid = create_grid(batched(checkboxes.values(), _COMPONENTS_PER_ROW, strict=False))
        return create_card(grid, title=translate_text("Ask me first before using these methods"))

    def _create_code_card(self, policy: SafetyPolicy) -> QWidget:
        options = [("", translate_text("None: code cannot be put to use"))]
        options += [(evaluator.name, evaluator.title) for evaluator in CODE_EVALUATORS]
        title = translate_text("Safety check for code")
        selector = _create_selector(
            title, options, policy.code_evaluator, lambda name: self._update_policy(code_evaluator=name or None)
        )
        hint = create_label(translate_text("Code must pass this check before it can become a version."), "muted")
        return create_card(hint, create_row(selector, STRETCH), title=title)

    def _save_prior(self, hazard: Hazard, probability: Decimal) -> None:
        self._update_policy(priors={**self._authorizer.policy.priors, hazard: probability})


def _create_selector(
    title: str, options: Iterable[ComboBoxOption], value: object, on_change: Callable[[str], None]
) -> ValueComboBox:
    selector: ValueComboBox = ValueComboBox(title, options, lambda: on_change(selector.currentData()))
    selector.select_value(value)
    return selector


def _create_percentage_input(title: str, probability: Decimal, on_change: Callable[[Decimal], None]) -> NumberInput:
    """Create an input that displays `probability` as a percentage, and passes a probability to `on_change`."""
    percentage = float(_PERCENT * probability)
    number_input = NumberInput(title, percentage, maximum=_PERCENT, suffix="%", decimals=_PERCENTAGE_DECIMALS)
    number_input.setSingleStep(1)
    number_input.valueChanged.connect(lambda value: on_change(Decimal(f"{value:g}") / _PERCENT))
    return number_input

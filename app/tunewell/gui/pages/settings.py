"""The Settings page: preferences, the safety policy, directory grants and backups."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLayout, QWidget

from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.page import Page
from tunewell.gui.pages.safety_settings import ApprovalSettingsPanel, SafetySettingsPanel
from tunewell.gui.text import translate_text
from tunewell.gui.theme import apply_theme
from tunewell.gui.widgets.controls import create_button, create_label, create_line_edit
from tunewell.gui.widgets.dialogs import ask_confirmation
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.file_dialogs import (
    BACKUP_FILE_TYPES,
    select_directory,
    select_input_file,
    select_output_file,
)
from tunewell.gui.widgets.indicators import ElidedLabel
from tunewell.gui.widgets.inputs import ValueComboBox
from tunewell.gui.widgets.layouts import (
    STRETCH,
    create_card,
    create_column,
    create_form,
    create_page_header,
    create_row,
    create_scroll_area,
    replace_items,
)
from tunewell.gui.widgets.tab_order import sort_tab_order

_ACTOR_EDIT_WIDTH = 280


class SettingsPage(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._displayed_directories: tuple[Path, ...] | None = None
        self._safety_panel = SafetySettingsPanel(context)
        advanced_cards = create_column(self._create_grants_card(), self._safety_panel, spacing=Spacing.M)
        self._advanced_section = DetailsSection(translate_text("Advanced"), advanced_cards)
        self._advanced_section.toggled.connect(lambda: self.refresh_view())
        self._approval_panel = ApprovalSettingsPanel(context)
        cards = create_column(
            self._create_preferences_card(),
            self._approval_panel,
            self._create_data_card(),
            self._advanced_section,
            STRETCH,
            spacing=Spacing.M,
        )
        self.setLayout(
            create_column(create_page_header(translate_text("Settings")), create_scroll_area(cards), spacing=Spacing.L)
        )

    def refresh_view(self) -> None:
        if not self._actor_edit.hasFocus():
            self._actor_edit.setText(self.context.actor)
        self._theme_selector.select_value(self.workspace.preferences.get_value().theme)
        self._default_model_label.setText(self.workspace.model_manager.get_default_model().title)
        self._approval_panel.refresh_view()
        if self._advanced_section.is_expanded():
            self._safety_panel.refresh_view()
            self._refresh_grants()
        sort_tab_order(self)

    def _create_preferences_card(self) -> QWidget:
        self._actor_edit = create_line_edit(translate_text("Your name"), self.context.actor)
        self._actor_edit.setFixedWidth(_ACTOR_EDIT_WIDTH)
        self._actor_edit.editingFinished.connect(lambda: self.context.remember_actor(self._actor_edit.text()))
        theme_titles = {
            "system": translate_text("Same as this computer"),
            "light": translate_text("Light"),
            "dark": translate_text("Dark"),
        }
        self._theme_selector = ValueComboBox(translate_text("Appearance"), theme_titles.items(), self._save_theme)
        self._default_model_label = ElidedLabel()
        change_model_button = create_button(
            translate_text("Change…"), lambda: self.context.page_requested.emit("Models"), "link"
        )
        change_model_button.setAccessibleName(translate_text("Change the default model"))
        form = create_form(
            (
                translate_text("Your name"),
                create_row(
                    self._actor_edit, create_label(translate_text("Recorded when you approve something."), "muted")
                ),
            ),
            (translate_text("Appearance"), create_row(self._theme_selector, STRETCH)),
            (translate_text("Default model"), create_row(self._default_model_label, change_model_button, STRETCH)),
        )
        return create_card(form, title=translate_text("General"))

    def _create_grants_card(self) -> QWidget:
        self._grants_layout = create_column()
        explanation = translate_text(
            "Programs that connect to Tunewell, such as a coding agent, can read the files in these folders without "
            "asking you. They never get hidden files, Tunewell's own data, or a file that has held-out examples in it."
        )
        return create_card(
            create_label(explanation, "muted"),
            self._grants_layout,
            create_row(create_button(translate_text("Allow a folder…"), self._grant_directory), STRETCH),
            title=translate_text("Folders that other programs may use"),
        )

    def _create_data_card(self) -> QWidget:
        directories = {
            translate_text("Data folder"): str(self.workspace.data_directory),
            translate_text("Models folder"): str(self.workspace.model_manager.directory),
        }
        buttons = create_row(
            create_button(translate_text("Back up…"), self._create_backup),
            create_button(translate_text("Restore…"), self._confirm_restore),
            STRETCH,
        )
        form = create_form(*((title, ElidedLabel(directory)) for title, directory in directories.items()))
        return create_card(form, buttons, title=translate_text("Your data"))

    def _save_theme(self) -> None:
        theme_name = self._theme_selector.currentData()
        self.workspace.system.update_preferences(theme=theme_name)
        apply_theme(theme_name)

    def _refresh_grants(self) -> None:
        directories = self.workspace.directory_grants.list_directories()
        if directories == self._displayed_directories:
            return
        self._displayed_directories = directories
        rows = [self._create_grant_row(directory) for directory in directories]
        if not rows:
            rows.append(create_row(create_label(translate_text("No folder is allowed here."))))
        replace_items(self._grants_layout, *rows)

    def _create_grant_row(self, directory: Path) -> QLayout:
        remove_button = create_button(translate_text("Remove"), partial(self._revoke_directory, directory))
        remove_button.setAccessibleName(translate_text("Remove {directory}").format(directory=directory))
        return create_row(ElidedLabel(str(directory)), STRETCH, remove_button)

    def _grant_directory(self) -> None:
        if directory := select_directory(self, translate_text("Choose a folder that other programs may read")):
            self.context.try_action(lambda: self.workspace.safety.grant_directory(directory, self.context.actor))

    def _revoke_directory(self, directory: Path) -> None:
        self.context.try_action(lambda: self.workspace.safety.revoke_directory(directory, self.context.actor))

    def _create_backup(self) -> None:
        if path := select_output_file(self, translate_text("Back up"), "Tunewell backup.db", BACKUP_FILE_TYPES):
            self.context.start_save(path, lambda: self.workspace.system.create_backup(path))

    def _confirm_restore(self) -> None:
        path = select_input_file(self, translate_text("Choose a backup"), BACKUP_FILE_TYPES)
        if path is None:
            return

        def finish_restore(previous_data_path: Path) -> None:
            # The restored audit log may be as long as the old one, so polling would not detect the change.
            self.context.workspace_changed.emit()
            message = translate_text("Restored. What it replaced is kept as {path}.")
            self.context.show_status(message.format(path=previous_data_path))

        def start_restore() -> None:
            self.context.start_job(
                "restore",
                translate_text("Restoring"),
                lambda _: self.workspace.system.restore_backup(path),
                finish_restore,
            )

        text = translate_text("Everything is replaced by the backup. What is here now is kept in the data folder.")
        title = translate_text("Restore {name}?").format(name=path.name)
        ask_confirmation(self, title, text, translate_text("Restore"), start_restore, "destructive")

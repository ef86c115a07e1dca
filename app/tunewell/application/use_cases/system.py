"""Use cases for the status, preferences and backups."""

import getpass
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tunewell.application.preferences import Preferences
from tunewell.application.results.system import StatusResult
from tunewell.evaluation.alpha_spending import AlphaSpendingLog
from tunewell.llm.model_manager import ModelManager
from tunewell.safety.approvals import ApprovalQueue
from tunewell.safety.authorization import Authorizer
from tunewell.safety.origin import Surface
from tunewell.storage import Database, SettingRepository, backup


@dataclass(frozen=True, kw_only=True)
class SystemUseCases:
    """Reports on, backs up and restores the whole data directory."""

    data_directory: Path
    database: Database
    authorizer: Authorizer
    approval_queue: ApprovalQueue
    model_manager: ModelManager
    alpha_spending_log: AlphaSpendingLog
    preferences: SettingRepository[Preferences]

    def get_status(self, viewer: Surface | None = None) -> StatusResult:
        """Return the status. With a `viewer`, only the pending requests of that surface are counted."""
        policy = self.authorizer.policy
        return StatusResult(
            priors=policy.priors,
            epsilon=policy.epsilon,
            strategy=policy.strategy,
            modes=policy.modes,
            enforced_components=policy.enforced_components,
            signature=policy.signature,
            models=[model.name for model in self.model_manager.list_models() if model.is_installed],
            data_directory=self.data_directory,
            models_directory=self.model_manager.directory,
            pending_request_count=len(self.approval_queue.list_pending(origin=viewer)),
        )

    def get_default_actor(self) -> str:
        """Return the name to offer for a decision: the stored preference, else the login name, else an empty string."""
        if name := self.preferences.get_value().name:
            return name
        try:
            return getpass.getuser()
        except OSError:
            return ""

    def update_preferences(self, **changes: Any) -> Preferences:
        return self.preferences.update_value(**changes)

    def create_backup(self, path: Path) -> None:
        backup.create_backup(self.database, path)
        self.authorizer.log_user_action("data", f"Backed everything up to {path.absolute()}.")

    def restore_backup(self, path: Path) -> Path:
        """Replace the database with a backup, and return the path where the replaced database is kept.

        Held-out tests that ran after the backup still count against the error budget.
        """
        held_out_tests = self.alpha_spending_log.list_tests()
        replaced_path = backup.restore_backup(self.database, path)
        self.alpha_spending_log.import_tests(held_out_tests)
        summary = f"Restored the backup {path.absolute()}. What it replaced is kept as {replaced_path.name}."
        self.authorizer.log_user_action("data", summary)
        return replaced_path

"""Use cases for the safety policy, hazard checks and directory grants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from tunewell.application.results.safety import ApprovalConfigResult, PolicyResult
from tunewell.safety.approvals import get_approval_timeout
from tunewell.safety.authorization import Authorizer
from tunewell.safety.grants import DirectoryGrants
from tunewell.safety.hazards import BoundStrategy, HazardDecision, evaluate_hazards
from tunewell.safety.policy import SafetyPolicy


@dataclass(frozen=True, kw_only=True)
class SafetyUseCases:
    """Checks hazards, and changes what is allowed without approval."""

    authorizer: Authorizer
    directory_grants: DirectoryGrants

    def verify_hazards(
        self,
        hazard_names: Sequence[str],
        subject: str = "safety",
        *,
        epsilon: float | str | None = None,
        strategy: str | None = None,
    ) -> HazardDecision:
        """Check the priors of `hazard_names`, and log the decision. `epsilon` and `strategy` override the policy."""
        return self.authorizer.verify_hazards(hazard_names, subject, epsilon=epsilon, strategy=strategy)

    def evaluate_probabilities(
        self, probabilities: Mapping[str, Decimal], epsilon: Decimal | None, strategy: BoundStrategy | None
    ) -> HazardDecision:
        """Check the caller's own hazard `probabilities`, and log nothing. None selects the policy's setting."""
        policy = self.authorizer.policy
        epsilon = policy.epsilon if epsilon is None else epsilon
        return evaluate_hazards(probabilities, epsilon, strategy or policy.strategy)

    def get_approval_config(self) -> ApprovalConfigResult:
        policy = self.authorizer.policy
        return ApprovalConfigResult(
            timeout_seconds=get_approval_timeout(),
            policy=PolicyResult.from_attributes(policy),
            signature=policy.signature,
        )

    def update_policy(self, actor: str, **changes: Any) -> SafetyPolicy:
        """Change fields of the safety policy, and log the change."""
        return self.authorizer.update_policy(actor, **changes)

    def grant_directory(self, directory: Path, actor: str) -> None:
        """Allow external clients to access the files under `directory`."""
        self.directory_grants.grant_directory(directory, actor)

    def revoke_directory(self, directory: Path, actor: str) -> None:
        self.directory_grants.revoke_directory(directory, actor)

"""The conditions under which a goal, or the drafting of its plan, may download or call a model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

lazy from huggingface_hub import constants as hub_constants

from tunewell.core.formatting import format_file_size
from tunewell.core.jobs import Job
from tunewell.llm.catalog import BYTES_PER_GB, CatalogEntry
from tunewell.llm.model_info import ModelInfo
from tunewell.llm.model_manager import ModelManager
from tunewell.safety.approvals import Evidence
from tunewell.safety.authorization import AuthorizationRequest, Authorizer
from tunewell.safety.resource_limits import LimitExceededError, ResourceLimits


def check_prices(model_manager: ModelManager, limits: ResourceLimits, model_names: Iterable[str]) -> None:
    """Raise `LimitExceededError` if `max_cost` is set and cannot be enforced, because a model has no price."""
    if limits.max_cost is None:
        return
    for name in model_names:
        if model_manager.get_price(name) is None:
            raise LimitExceededError(
                f"The goal has a cost bound (max_cost), but the model {name} has no price. "
                "Set its price under Models: 0 if it is free.",
                code="model_price_missing",
                name=name,
            )


@dataclass
class GoalModelGuard:
    """A `ModelGuard` that applies a goal's limits and guardrails, and requests approval for every download."""

    model_manager: ModelManager
    authorizer: Authorizer
    job: Job
    subject: str
    """The subject of its authorization requests."""
    limits: ResourceLimits
    check_host: Callable[[str], None]
    """Raises `LimitExceededError` if a guardrail forbids calling that host."""
    is_step_sending_approved: bool = False
    """True while a step runs whose own request showed its prompt and the remote model's address."""

    def authorize_model(self, model: ModelInfo) -> None:
        check_prices(self.model_manager, self.limits, [model.name])
        for address in model.remote_addresses:
            self.check_host(urlsplit(address).hostname or "")
        if model.catalog_entry and not model.is_installed:
            self._authorize_download(model.catalog_entry)

    def is_sending_approved(self, name: str) -> bool:
        return self.is_step_sending_approved

    def _authorize_download(self, entry: CatalogEntry) -> None:
        endpoint = hub_constants.ENDPOINT
        try:
            self.check_host(urlsplit(endpoint).hostname or "")
        except LimitExceededError as error:
            raise LimitExceededError(
                f"{error} The goal would have to download {entry.title}. Get it under Models.",
                code="guardrail_forbids_download",
                name=entry.name,
            ) from None
        request = AuthorizationRequest(
            subject=self.subject,
            summary=f"Download the model {entry.title} ({format_file_size(entry.download_gb * BYTES_PER_GB)}).",
            operations=("call_outside",),
            evidence=(Evidence(title="Where from", text=f"{endpoint}/{entry.repo}", exact=True),),
            approval_reasons=("The goal needs this model, and it is not on this computer yet.",),
        )
        self.authorizer.authorize_action(lambda: request, self.job)

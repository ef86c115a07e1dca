"""Consent to send text to a remote model server, given per workflow and server."""

from pydantic import Field

from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job
from tunewell.core.model import FrozenModel
from tunewell.llm.providers.http_config import ServerConfig
from tunewell.safety.approvals import Evidence
from tunewell.safety.authorization import AuthorizationRequest, Authorizer
from tunewell.storage import Database, Repository
from tunewell.versioning.repository import WorkflowRepository


class _ConsentRecord(FrozenModel):
    actor: str = Field(alias="by")


class RemoteModelConsent:
    """A change to the server's addresses or remote hosts needs a new consent."""

    def __init__(self, database: Database, authorizer: Authorizer, workflow_repository: WorkflowRepository) -> None:
        self._authorizer = authorizer
        self._workflow_repository = workflow_repository
        self._consents = Repository(database, "settings", _ConsentRecord)

    def request_consent(self, server_name: str, server: ServerConfig, workflow_id: str, job: Job) -> None:
        """Block until sending is authorized, or raise.

        A user's consent for `workflow_id` is stored. With an empty `workflow_id`, every call is authorized anew.
        """
        key = f"sending {compute_digest(server.addresses, *server.get_remote_hosts())}"
        if workflow_id and self._consents.get_record(key, workflow_id):
            return
        request = self._build_request(server_name, server, workflow_id)
        decision = self._authorizer.authorize_action(lambda: request, job)
        if workflow_id and decision.actor:
            self._consents.save_record(key, _ConsentRecord(actor=decision.actor), workflow_id)

    def _build_request(self, server_name: str, server: ServerConfig, workflow_id: str) -> AuthorizationRequest:
        if workflow_id:
            workflow_name = self._workflow_repository.get_workflow(workflow_id).name
            payload = f"the rows and examples of “{workflow_name}”, now and later,"
        else:
            payload = "a prompt"
        addresses = "\n".join(server.get_remote_addresses())
        return AuthorizationRequest(
            subject=workflow_id or server_name,
            summary=f"Send {payload} to the model server {server_name}. They leave this computer.",
            operations=("ask_model", "call_outside"),
            evidence=(Evidence(title="Where to", text=addresses, exact=True),),
        )

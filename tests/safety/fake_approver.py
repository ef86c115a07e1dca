"""Test support for code that creates approval requests."""

from tunewell.core.jobs import ApprovalPendingEvent, Job


class FakeApprover:
    """Responds to each approval request of `self.job` as soon as it is created.

    Each of `responses` is "yes" (approve), "no" (reject), "away" (leave it pending), "stop" (cancel the job), or a
    function that returns one of these. The last response repeats, and the default is "yes".
    """

    def __init__(self, workspace, *responses):
        self.approval_queue = workspace.approval_queue
        self.received_requests = []
        self.job = Job(self._handle_event)
        self._responses = list(responses or ["yes"])

    def _handle_event(self, event):
        if not isinstance(event, ApprovalPendingEvent):
            return
        self.received_requests.append(self.approval_queue.get_request(event.request_id))
        match self._take_response():
            case "yes":
                self.approval_queue.approve_request(event.request_id, "Ana")
            case "no":
                self.approval_queue.reject_request(event.request_id, "Ana", "Not today.")
            case "stop":
                self.job.request_cancellation()

    def _take_response(self):
        response = self._responses.pop(0) if len(self._responses) > 1 else self._responses[0]
        return response() if callable(response) else response


def set_modes(workspace, mode):
    """Set the enforcement mode of every operation except `activate`, which is always enforcing."""
    modes = dict.fromkeys(workspace.authorizer.policy.modes, mode)
    workspace.authorizer.update_policy("Ana", modes=modes | {"activate": "enforcing"})


def join_evidence(request):
    """Return the texts of the evidence of `request` as one string."""
    return "\n".join(item.text for item in request.evidence)

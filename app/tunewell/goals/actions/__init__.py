"""The actions that a goal's steps perform. An installed package adds more through the group `tunewell.actions`."""

from tunewell.core.registry import Registry
from tunewell.goals.actions.base import Action, ActionContext, ActionServices, Preview, Result
from tunewell.goals.actions.batch_runs import RunWorkflow, SavePredictions
from tunewell.goals.actions.code import RunCode
from tunewell.goals.actions.documents import ReadFile, SearchDirectory
from tunewell.goals.actions.files import WriteFile
from tunewell.goals.actions.http import CallWeb
from tunewell.goals.actions.llm import AskModel, WriteCode
from tunewell.goals.actions.tables import AnalyzeTable
from tunewell.goals.actions.workflows import ActivateVersion, TuneWorkflow

ACTIONS = Registry[Action]("action", "tunewell.actions")
# The goal editor's menu and the planner's prompt list the actions in this order.
ACTIONS.register_classes(
    ReadFile,
    SearchDirectory,
    AnalyzeTable,
    AskModel,
    TuneWorkflow,
    ActivateVersion,
    RunWorkflow,
    SavePredictions,
    WriteCode,
    RunCode,
    CallWeb,
    WriteFile,
)

__all__ = ["ACTIONS", "Action", "ActionContext", "ActionServices", "Preview", "Result"]

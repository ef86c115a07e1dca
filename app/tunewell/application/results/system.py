"""Results about the installation: its status, models and backups."""

from pathlib import Path

from pydantic import Field

from tunewell.application.results.base import NameResult, PathResult
from tunewell.application.results.safety import PolicySummaryResult


class StatusResult(PolicySummaryResult):
    """The safety settings with their signature, the installed models and the directories."""

    signature: str
    models: list[str]
    data_directory: Path = Field(serialization_alias="data_folder")
    models_directory: Path = Field(serialization_alias="models_folder")
    pending_request_count: int = Field(serialization_alias="pending_requests")


class ModelLocationResult(NameResult):
    """A model with its file path or server URL."""

    location: str = Field(serialization_alias="path")


class ModelListingResult(NameResult):
    """A model that is installed or can be downloaded."""

    role: str
    is_installed: bool = Field(serialization_alias="installed")
    is_default: bool = Field(serialization_alias="default")
    location: str = Field(serialization_alias="path")


class RestoreResult(PathResult):
    """The restored backup, and the path where the replaced database is kept."""

    replaced_path: Path = Field(serialization_alias="kept")

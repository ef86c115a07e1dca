"""Use cases that install and remove models."""

from contextlib import closing
from dataclasses import dataclass

from tunewell.application.results.system import ModelListingResult
from tunewell.core.jobs import Job
from tunewell.llm.model_info import ModelInfo
from tunewell.llm.model_manager import ModelManager
from tunewell.llm.providers.http_config import ServerConfig
from tunewell.llm.worker.ipc import DetectGpuCommand
from tunewell.llm.worker.process import WorkerProcess


@dataclass(frozen=True, kw_only=True)
class ModelUseCases:
    """Manages local models and model servers. Here `name` is the name of a model."""

    model_manager: ModelManager

    def list_models(self) -> list[ModelListingResult]:
        """Return the installed models and those that can be downloaded."""
        default_name = self.model_manager.get_default_model().name
        return [
            ModelListingResult(
                name=model.name,
                role=model.role,
                is_installed=model.is_installed,
                is_default=model.name == default_name,
                location=model.location,
            )
            for model in self.model_manager.list_models()
        ]

    def set_default_model(self, name: str) -> None:
        """Select the chat model of new workflows. Existing workflows keep theirs."""
        self.model_manager.set_default_model(name)

    def detect_gpu(self, job: Job) -> bool:
        """Return whether local models load on a GPU. It starts its own worker, so it waits for no running model."""
        with closing(WorkerProcess()) as worker:
            messages = list(worker.run_command(DetectGpuCommand(), job))
        return any(message.has_gpu for message in messages)

    def install_model(self, name: str, job: Job) -> ModelInfo:
        """Download a catalog model, unless it is installed."""
        return self.model_manager.ensure_installed(name, job)

    def add_model(self, source: str, name: str, job: Job) -> ModelInfo:
        """Register the GGUF file at the path `source`, or download the one at that Hugging Face URL."""
        return self.model_manager.add_model(source, name, job)

    def add_server(self, name: str, server: ServerConfig, api_key: str, job: Job) -> ModelInfo:
        """Register a model server, after a test request."""
        return self.model_manager.add_server(name, server, api_key, job)

    def remove_model(self, name: str) -> None:
        """Delete a downloaded model. A file that the user registered is unregistered, but not deleted."""
        self.model_manager.remove_model(name)

    def set_price(self, name: str, price: float) -> None:
        """Set the price per million tokens, which counts against a goal's cost limit."""
        self.model_manager.set_price(name, price)

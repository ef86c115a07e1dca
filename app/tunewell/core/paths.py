"""The data and model directories."""

import os
from pathlib import Path

import platformdirs


def get_data_directory() -> Path:
    """Return `TUNEWELL_HOME`, or else the platform's user data directory. It may not exist yet."""
    default_directory = platformdirs.user_data_path("tunewell", appauthor=False)
    return Path(os.environ.get("TUNEWELL_HOME") or default_directory).expanduser()


def get_models_directory() -> Path:
    """Return `TUNEWELL_MODELS`, or else a directory in the platform's user cache. It may not exist yet."""
    default_directory = platformdirs.user_cache_path("tunewell", appauthor=False) / "models"
    return Path(os.environ.get("TUNEWELL_MODELS") or default_directory).expanduser()

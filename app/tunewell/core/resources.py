"""Paths of the files that are distributed with Tunewell."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parents[1]


def get_bundled_path(*parts: str) -> Path:
    """Return a path under `resources` or `models`: inside the package in a wheel, beside `app` in a checkout."""
    wheel_directory = _PACKAGE_DIRECTORY / "_bundled"
    root_directory = wheel_directory if wheel_directory.is_dir() else _PACKAGE_DIRECTORY.parents[1]
    return root_directory.joinpath(*parts)

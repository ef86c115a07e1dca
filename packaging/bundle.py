"""Build the desktop bundle and this platform's installer in `dist`. It requires uv and a C++ compiler.

python packaging/bundle.py
"""

import subprocess
import sys
import tomllib
from pathlib import Path

from installers import INSTALLER_BUILDERS

_PACKAGING_DIRECTORY = Path(__file__).resolve().parent
_PROJECT_DIRECTORY = _PACKAGING_DIRECTORY.parent
_BUILD_DIRECTORY = _PROJECT_DIRECTORY / "build"
_DIST_DIRECTORY = _PROJECT_DIRECTORY / "dist"


def _run_command(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=_PROJECT_DIRECTORY)


def _format_cmake_arguments() -> str:
    """Return the CMake arguments for a build of llama.cpp that runs on any CPU of this architecture."""
    options = {
        "GGML_NATIVE": "OFF",
        "LLAVA_BUILD": "OFF",
        "CMAKE_INSTALL_BINDIR": "llama_cpp/lib",
        "CMAKE_PROJECT_llama.cpp_INCLUDE": (_PACKAGING_DIRECTORY / "llama.cmake").as_posix(),
    }
    # macOS has only one CPU variant, and Metal is built in.
    if sys.platform != "darwin":
        # Build one library per CPU variant. At run time, the best one that the CPU supports is loaded.
        options |= {"GGML_BACKEND_DL": "ON", "GGML_CPU_ALL_VARIANTS": "ON"}
    return ";".join(f"-D{name}={value}" for name, value in options.items())


def _create_environment() -> Path:
    """Install Tunewell's wheel and the pinned libraries in a virtual environment, and return its interpreter."""
    directory = _BUILD_DIRECTORY / "environment"
    python = directory / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    # The environment is reused, because llama.cpp takes most of the time. uv rebuilds that when its settings change.
    _run_command("uv", "--no-config", "venv", "--allow-existing", "--python", sys.executable, directory)
    _run_command(
        *("uv", "--no-config", "pip", "install", "--exact", "--python", python),
        *("--constraints=constraints.txt", ".", "--group=bundle"),
        *("--reinstall-package", "tunewell", "--no-binary", "llama-cpp-python"),
        *("--config-settings-package", f"llama-cpp-python:cmake.args={_format_cmake_arguments()}"),
    )
    return python


def main() -> None:
    pyproject = tomllib.loads((_PROJECT_DIRECTORY / "pyproject.toml").read_text(encoding="utf-8"))
    python = _create_environment()
    path_options = ("--workpath", _BUILD_DIRECTORY, "--distpath", _DIST_DIRECTORY)
    _run_command(
        python, "-P", "-m", "PyInstaller", "--noconfirm", *path_options, _PACKAGING_DIRECTORY / "tunewell.spec"
    )
    build_installer = INSTALLER_BUILDERS[sys.platform]
    installer_path = build_installer(_DIST_DIRECTORY, pyproject["project"]["version"])
    print(f"Built {installer_path}")


if __name__ == "__main__":
    main()

"""Building each platform's installer from the bundle in `dist`."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

_PACKAGING_DIRECTORY = Path(__file__).resolve().parent
_PROJECT_DIRECTORY = _PACKAGING_DIRECTORY.parent


def _capture_output(*command: str | Path, working_directory: Path | None = None) -> str:
    process = subprocess.run(command, check=True, cwd=working_directory, stdout=subprocess.PIPE, text=True)
    return process.stdout.strip()


def _prepare_path(package_root: Path, relative_path: str) -> Path:
    """Return the path under `package_root`, after creating its parent directories."""
    path = package_root / relative_path
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _copy_debian_files(bundle_directory: Path, package_root: Path) -> None:
    shutil.copytree(bundle_directory, _prepare_path(package_root, "opt/tunewell"), symlinks=True)
    _prepare_path(package_root, "usr/bin/tunewell").symlink_to("/opt/tunewell/tunewell")
    source_paths = {
        "usr/share/applications/tunewell.desktop": _PACKAGING_DIRECTORY / "linux" / "tunewell.desktop",
        "usr/share/icons/hicolor/scalable/apps/tunewell.svg": _PROJECT_DIRECTORY / "resources/icons/tunewell.svg",
        "usr/share/doc/tunewell/copyright": _PROJECT_DIRECTORY / "LICENSE",
    }
    for relative_path, source_path in source_paths.items():
        shutil.copy(source_path, _prepare_path(package_root, relative_path))


def _find_debian_dependencies(package_root: Path) -> str:
    """Return the Debian packages that the executable and the libraries under `package_root` are linked to."""
    libraries = [path for path in package_root.rglob("*.so*") if not path.is_symlink()]
    # dpkg-shlibdeps requires this file in its working directory.
    _prepare_path(package_root.parent, "debian/control").touch()
    options = ("-O", "--ignore-missing-info", "--warnings=0", *{f"-l{path.parent}" for path in libraries})
    executable = package_root / "opt/tunewell/tunewell"
    output = _capture_output("dpkg-shlibdeps", *options, executable, *libraries, working_directory=package_root.parent)
    return output.removeprefix("shlibs:Depends=")


def _build_debian_package(dist_directory: Path, version: str) -> Path:
    architecture = _capture_output("dpkg", "--print-architecture")
    bundle_directory = dist_directory / "tunewell"
    package_path = dist_directory / f"tunewell_{version}_{architecture}.deb"
    control_template = (_PACKAGING_DIRECTORY / "linux" / "control").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as staging_directory:
        package_root = Path(staging_directory, "tree")
        _copy_debian_files(bundle_directory, package_root)
        # dpkg-shlibdeps recognizes the package's root by its DEBIAN directory, so that must exist first.
        control_path = _prepare_path(package_root, "DEBIAN/control")
        control_text = control_template.format(
            version=version,
            architecture=architecture,
            kilobytes=_capture_output("du", "-sk", bundle_directory).split()[0],
            libraries=_find_debian_dependencies(package_root),
        )
        control_path.write_text(control_text, encoding="utf-8")
        _capture_output("dpkg-deb", "--root-owner-group", "-Zzstd", "-z9", "--build", package_root, package_path)
    return package_path


def _build_macos_image(dist_directory: Path, version: str) -> Path:
    image_path = dist_directory / f"Tunewell-{version}.dmg"
    with tempfile.TemporaryDirectory() as staging_directory:
        shutil.copytree(dist_directory / "Tunewell.app", Path(staging_directory, "Tunewell.app"), symlinks=True)
        Path(staging_directory, "Applications").symlink_to("/Applications")
        options = ("-volname", "Tunewell", "-srcfolder", staging_directory, "-ov", "-format", "UDZO")
        _capture_output("hdiutil", "create", *options, image_path)
    return image_path


def _build_windows_installer(dist_directory: Path, version: str) -> Path:
    definitions = (f"/DVersion={version}", f"/DBundle={dist_directory / 'tunewell'}", f"/DTarget={dist_directory}")
    _capture_output("iscc", *definitions, _PACKAGING_DIRECTORY / "windows" / "tunewell.iss")
    return dist_directory / f"Tunewell-{version}-setup.exe"


INSTALLER_BUILDERS: dict[str, Callable[[Path, str], Path]] = {
    "linux": _build_debian_package,
    "darwin": _build_macos_image,
    "win32": _build_windows_installer,
}
"""By `sys.platform`. Each takes the `dist` directory and the version, and returns the installer's path."""

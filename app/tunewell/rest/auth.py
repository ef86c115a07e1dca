"""The two bearer tokens. A client that may submit work cannot also approve it."""

import os
import secrets
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Literal

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from filelock import FileLock

from tunewell.core.errors import InvalidStateError
from tunewell.core.files import PRIVATE_MODE
from tunewell.rest.errors import RestError
from tunewell.safety.origin import Surface

TokenRole = Literal["submit", "approve"]
TOKEN_ROLES: tuple[TokenRole, ...] = ("submit", "approve")

_TOKEN_ENTROPY_BYTES = 32
_MIN_TOKEN_LENGTH = 32
_GROUP_AND_OTHER_PERMISSIONS = 0o077

_bearer_scheme = HTTPBearer(
    auto_error=False, description="The content of submit.token or approve.token, in the data directory."
)


def get_token_path(data_directory: Path, role: TokenRole) -> Path:
    return data_directory / f"{role}.token"


class TokenStore:
    """Loads the tokens, and creates any that is missing. To replace one, delete its file and restart the server."""

    def __init__(self, data_directory: Path) -> None:
        with FileLock(data_directory / "tokens.lock"):
            self._tokens = {role: _load_token(get_token_path(data_directory, role)) for role in TOKEN_ROLES}
        if len(set(self._tokens.values())) < len(TOKEN_ROLES):
            raise InvalidStateError(
                f"The two token files in {data_directory} are identical. Delete one, and restart the server.",
                code="tokens_identical",
            )

    def find_role(self, presented_token: str) -> TokenRole | None:
        """Return the role of `presented_token`, or None. Every token is compared, in constant time."""
        presented_bytes = presented_token.encode()
        roles = [role for role, token in self._tokens.items() if secrets.compare_digest(token, presented_bytes)]
        return roles[0] if roles else None


def _load_token(path: Path) -> bytes:
    if not path.exists():
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, PRIVATE_MODE), "w") as file:
            file.write(secrets.token_urlsafe(_TOKEN_ENTROPY_BYTES))
    if os.name == "posix" and path.stat().st_mode & _GROUP_AND_OTHER_PERMISSIONS:
        raise InvalidStateError(
            f"Other accounts have access to {path}. Delete it, and a new token will be created.",
            code="token_file_not_private",
            path=str(path),
        )
    token = path.read_bytes().strip()
    if len(token) < _MIN_TOKEN_LENGTH:
        raise InvalidStateError(
            f"The token in {path} has fewer than {_MIN_TOKEN_LENGTH} characters. Delete the file to get a new token.",
            code="token_too_short",
            path=str(path),
        )
    return token


async def authenticate_request(
    request: Request, credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer_scheme)]
) -> TokenRole:
    """Return the role of the request's token. A missing or unknown token gives status 401."""
    token_store: TokenStore = request.app.state.token_store
    role = token_store.find_role(credentials.credentials) if credentials else None
    if role is None:
        raise RestError(
            HTTPStatus.UNAUTHORIZED,
            "A bearer token is required: the content of submit.token or approve.token in the data directory.",
            code="token_invalid",
            headers={"WWW-Authenticate": "Bearer"},
        )
    return role


RoleDependency = Annotated[TokenRole, Depends(authenticate_request)]


async def get_viewer(role: RoleDependency) -> Surface | None:
    """Return the only origin whose records the token may see, or None for the approve token, which sees all."""
    return "rest" if role == "submit" else None


ViewerDependency = Annotated[Surface | None, Depends(get_viewer)]


async def require_submit_token(role: RoleDependency) -> None:
    if role != "submit":
        message = "The submit token is required. The approve token cannot submit work."
        raise RestError(HTTPStatus.FORBIDDEN, message, code="submit_token_required")


async def require_approve_token(role: RoleDependency) -> None:
    if role != "approve":
        message = "The approve token is required. The submit token cannot resolve a request."
        raise RestError(HTTPStatus.FORBIDDEN, message, code="approve_token_required")

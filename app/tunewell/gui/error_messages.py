"""The plain-language text that the window displays for an error.

Exceptions carry technical messages. The files in resources/error_messages map an error's `code` to a `str.format`
template over its `details`, for readers who do not program.
"""

import logging
import tomllib
from functools import cache

from tunewell.core.errors import TunewellError, format_error
from tunewell.core.resources import get_bundled_path
from tunewell.gui.text import translate_error_template

logger = logging.getLogger(__name__)


@cache
def load_message_catalog() -> dict[str, str]:
    """Return the message templates of all packages by error code."""
    templates: dict[str, str] = {}
    for path in sorted(get_bundled_path("resources", "error_messages").glob("*.toml")):
        templates |= tomllib.loads(path.read_text(encoding="utf-8"))
    return templates


def format_user_message(error: BaseException) -> str:
    """Return the catalog's text for the code of `error`, or else the error's own message.

    A detail that is itself an exception, such as a cause, is formatted in the same way.
    """
    if not isinstance(error, TunewellError):
        return format_error(error)
    template = load_message_catalog().get(error.code)
    if template is None:
        return format_error(error)
    details = {
        name: format_user_message(value) if isinstance(value, BaseException) else value
        for name, value in error.details.items()
    }
    try:
        return translate_error_template(error.code, template).format_map(details)
    except AttributeError, LookupError, TypeError, ValueError:
        # An extension can raise a known code with other details.
        logger.warning("The details of error code %s do not match its message template.", error.code)
        return format_error(error)

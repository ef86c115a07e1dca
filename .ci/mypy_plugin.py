"""A mypy plugin that checks the keywords of `FrozenModel.copy_with` against the fields of the model."""

from collections.abc import Callable

from mypy.nodes import ARG_NAMED_OPT
from mypy.plugin import MethodSigContext, Plugin
from mypy.subtypes import find_member
from mypy.types import AnyType, FunctionLike, Instance, TypeOfAny, TypeVarType, get_proper_type
from pydantic.mypy import METADATA_KEY

FROZEN_MODEL_NAME = "tunewell.core.model.FrozenModel"


class CopyWithPlugin(Plugin):
    """Requires the plugin `pydantic.mypy`, which records the fields of each model."""

    def get_method_signature_hook(self, fullname: str) -> Callable[[MethodSigContext], FunctionLike] | None:
        return build_copy_signature if fullname.endswith(".copy_with") else None


def build_copy_signature(context: MethodSigContext) -> FunctionLike:
    """Return the signature of `copy_with` with one optional keyword for each field of the receiver."""
    model_type = get_proper_type(context.type)
    if isinstance(model_type, TypeVarType):
        model_type = get_proper_type(model_type.upper_bound)
    if not isinstance(model_type, Instance) or not model_type.type.has_base(FROZEN_MODEL_NAME):
        return context.default_signature
    field_names = list(model_type.type.metadata.get(METADATA_KEY, {}).get("fields", ()))
    if not field_names:  # An abstract base class: only its subclasses declare fields.
        return context.default_signature
    any_type = AnyType(TypeOfAny.special_form)
    return context.default_signature.copy_modified(
        arg_names=field_names,
        arg_types=[find_member(name, model_type, model_type) or any_type for name in field_names],
        arg_kinds=[ARG_NAMED_OPT] * len(field_names),
        name=f"copy_with of {model_type.type.name}",
    )


def plugin(version: str) -> type[Plugin]:
    """Return the plugin class. mypy requires this function name."""
    return CopyWithPlugin

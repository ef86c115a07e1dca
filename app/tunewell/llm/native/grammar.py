"""Converting a JSON schema to a GBNF grammar that accepts only valid JSON.

llama-cpp-python's converter allows raw control characters in strings, and does not escape backslashes in literals.
"""

# mypy: disable-error-code="no-untyped-call"

import json
from contextlib import suppress

from llama_cpp.llama_grammar import BuiltinRule, SchemaConverter

# A surrogate is allowed only in a pair: alone, it cannot be encoded as UTF-8.
_UNICODE_ESCAPE = (
    r'"u" ([0-9a-cA-CefEF] [0-9a-fA-F]{3} | [dD] [0-7] [0-9a-fA-F]{2}'
    r' | [dD] [89abAB] [0-9a-fA-F]{2} "\\u" [dD] [c-fC-F] [0-9a-fA-F]{2})'
)
_CHARACTER_RULE = BuiltinRule(rf'[^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | {_UNICODE_ESCAPE})')
_LITERAL_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})


class _StrictConverter(SchemaConverter):
    def _format_literal(self, literal: str) -> str:
        with suppress(ValueError):
            literal = json.dumps(json.loads(literal), ensure_ascii=False)
        return f'"{literal.translate(_LITERAL_ESCAPES)}"'

    def _add_primitive(self, name: str, rule: BuiltinRule) -> str:
        rule_name: str = super()._add_primitive(name, _CHARACTER_RULE if name == "char" else rule)
        return rule_name


def build_grammar(json_schema: str) -> str:
    """Return the GBNF grammar of `json_schema`. Its start rule is named "root"."""
    schema = json.loads(json_schema)
    converter = _StrictConverter(prop_order={}, allow_fetch=False, dotall=False, raw_pattern=False)
    # `resolve_refs` takes a property named "$ref" for a reference.
    if "$ref" not in schema.get("properties", ()):
        schema = converter.resolve_refs(schema, "schema")
    converter.visit(schema, "")
    grammar: str = converter.format_grammar()
    return grammar

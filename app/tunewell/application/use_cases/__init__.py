"""The operations that change state or start work. Every surface calls them through `Workspace`.

A `name` parameter is the name or the id of a workflow. An `actor` is the name that the audit log records.
"""

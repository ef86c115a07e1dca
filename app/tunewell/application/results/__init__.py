"""The public JSON of the command line, the Python API, REST and MCP.

These models are separate from the stored records, so that a change of storage cannot change what a program reads.
"""

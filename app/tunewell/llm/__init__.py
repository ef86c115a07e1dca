"""Language models and encoders: the catalog, installation, caching, and the model manager that opens them.

The modules of this package import its subpackages, and never the reverse. Lowest first:

- `protocol`: requests, completions, and the interfaces that every provider implements.
- `worker`: the application's side of the llama.cpp worker process, and the messages of both sides.
- `native`: the code that runs inside the worker process.
- `providers`: local, HTTP and Python-function implementations of the interfaces.
"""

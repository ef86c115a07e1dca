"""Starting the llama.cpp worker process and communicating with it. Nothing here loads llama.cpp."""

# -P keeps a file in the user's working directory from shadowing a library.
WORKER_ARGUMENTS = ["-P", "-m", "tunewell.llm.native"]
"""The arguments that start the Python interpreter, or a bundle's executable, as the worker process."""

"""The code that runs inside the worker process. No other package loads llama.cpp."""

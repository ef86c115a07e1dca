"""The REST API, which listens on the loopback interface only."""

from tunewell.rest.app import create_app, serve_http

__all__ = ["create_app", "serve_http"]

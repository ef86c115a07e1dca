"""A mock of Ollama's endpoints and of the OpenAI-compatible ones, for `LoopbackServer`."""

import json

_OLLAMA_CHAT_PATH = "/api/chat"
_OPENAI_CHAT_PATH = "/v1/chat/completions"


def build_json_response(body):
    return 200, {}, json.dumps(body).encode()


class MockModelServer:
    """The `respond` function of a model server.

    Attributes:
        complete_chat: Called with a chat request's body. It returns the completion's text, a message (optionally with
            `finish_reason`, and with `tokens` as pairs of text and log-probability), or a status and an error text.
        metadata: The JSON body or the error status of each other path.
        chat_bodies: The body of every chat request received so far.
    """

    def __init__(self, complete_chat=lambda body: "Billing"):
        self.complete_chat = complete_chat
        self.metadata = {}
        self.chat_bodies = []
        self.request_count = 0

    def set_ollama_model(self, name="m:latest", **fields):
        self.metadata["/api/tags"] = {"models": [{"name": name, "digest": "1" * 64, **fields}]}

    def count_requests_containing(self, text):
        return sum(text in json.dumps(body) for body in self.chat_bodies)

    def __call__(self, request, content):
        self.request_count += 1
        if request.path in (_OLLAMA_CHAT_PATH, _OPENAI_CHAT_PATH):
            return self._build_chat_response(request.path, json.loads(content))
        metadata = self.metadata.get(request.path, 404)
        if isinstance(metadata, int):
            return metadata, {}, b""
        return build_json_response(metadata)

    def _build_chat_response(self, path, body):
        self.chat_bodies.append(body)
        result = self.complete_chat(body)
        if isinstance(result, tuple):
            status, error_text = result
            return status, {}, error_text.encode()
        message = {"content": result} if isinstance(result, str) else dict(result)
        finish_reason = message.pop("finish_reason", "stop")
        logprobs = [{"token": token, "logprob": value} for token, value in message.pop("tokens", ())]
        if path == _OLLAMA_CHAT_PATH:
            return build_json_response({"message": message, "done_reason": finish_reason, "logprobs": logprobs})
        choice = {"message": message, "finish_reason": finish_reason, "logprobs": {"content": logprobs}}
        return build_json_response({"choices": [choice]})

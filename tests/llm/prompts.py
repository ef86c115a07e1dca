"""Builders of prompts and requests."""

from tunewell.llm.protocol import GenerateRequest, Message


def build_prompt(user_text, system_text=None):
    user_message = Message(role="user", text=user_text)
    if system_text is None:
        return (user_message,)
    return (Message(role="system", text=system_text), user_message)


def build_text_request(user_text, max_tokens=5, **fields):
    return GenerateRequest(prompt=build_prompt(user_text), max_tokens=max_tokens, **fields)

"""Roles: frozen values that say how to turn a request into intents. Nothing in this package does I/O."""

from roles.context import Action, Context, Exchange, Read
from roles.role import PromptFile, Role

__all__ = ["Action", "Context", "Exchange", "PromptFile", "Read", "Role"]

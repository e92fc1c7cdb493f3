"""Intents: plain data that says what should happen. Nothing in this package does I/O."""

from intents.agenda import ListEvents
from intents.base import Intent
from intents.budget import Budget
from intents.chat import SendFile
from intents.core import Ask, Expect, HandOver, Notify, Revise
from intents.errors import NotSentError, OutcomeUnknownError, PermanentError, TransientError, VerificationError
from intents.events import Emit, Event
from intents.files import ReadTable
from intents.lists import AddToList, ChangeList, ClearList, ReadList
from intents.memory import Forget, Recall, Remember
from intents.named import named_intent
from intents.performer import Call, Outcome, performer
from intents.recurrence import Repeat
from intents.schedules import CancelSchedule, ChangeSchedule, ListSchedules, Schedule, SetTimezone
from intents.weather import GetForecast
from intents.web import HttpGet, ReadPage, SearchWeb
from intents.workflow import Dependency, Task, WorkflowIntent

__all__ = [
    "AddToList",
    "Ask",
    "Budget",
    "Call",
    "CancelSchedule",
    "ChangeList",
    "ChangeSchedule",
    "ClearList",
    "Dependency",
    "Emit",
    "Event",
    "Expect",
    "Forget",
    "GetForecast",
    "HandOver",
    "HttpGet",
    "Intent",
    "ListEvents",
    "ListSchedules",
    "NotSentError",
    "Notify",
    "Outcome",
    "OutcomeUnknownError",
    "PermanentError",
    "ReadList",
    "ReadPage",
    "ReadTable",
    "Recall",
    "Remember",
    "Repeat",
    "Revise",
    "Schedule",
    "SearchWeb",
    "SendFile",
    "SetTimezone",
    "Task",
    "TransientError",
    "VerificationError",
    "WorkflowIntent",
    "named_intent",
    "performer",
]

"""Where each app's tasks.py declares its background work.

Web processes import those modules too, so a task imports Numba and the like inside its function.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from django.conf import settings
from django.utils.module_loading import autodiscover_modules

from annotator.jobs.models import Queue

Hook = Callable[[], object]
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True)
class Task:
    function: Callable[..., Any]
    queue: Queue


@dataclass(slots=True)
class Registry:
    tasks: dict[str, Task] = field(default_factory=dict)
    housekeeping: list[Hook] = field(default_factory=list)
    warm_ups: list[Hook] = field(default_factory=list)


_registry = Registry()


def register(kind: str, queue: str = Queue.SHORT) -> Callable[[Function], Function]:
    """Declares `function(job: JobContext, **arguments)`, which must be safe to run twice.

    What it returns is the job's result, as JSON. A Refusal or InputError is the job's error.
    """

    def add(function: Function) -> Function:
        _registry.tasks[kind] = Task(function, Queue(queue))
        return function

    return add


def housekeeping(hook: Function) -> Function:
    """Has every worker call `hook()` when it starts and about once a minute after that."""
    _registry.housekeeping.append(hook)
    return hook


def warm_up(hook: Function) -> Function:
    """Has `hook()` called in a training process as the worker starts, to fill caches on disk."""
    _registry.warm_ups.append(hook)
    return hook


@cache
def registry() -> Registry:
    autodiscover_modules("tasks")
    for module in settings.WIFAQ_TASK_MODULES:
        import_module(module)
    return _registry

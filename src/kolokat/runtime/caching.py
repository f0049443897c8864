"""Cache a result on the object that it belongs to. Threads that ask for it at once share one computation."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar
from weakref import WeakValueDictionary

Owner = TypeVar("Owner")
Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")

_locks: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
_locking = threading.Lock()


def _once(cache: dict[Any, Any], key: Hashable, compute: Callable[[], Value]) -> Value:
    if key not in cache:
        with _locking:
            lock = _locks.setdefault((id(cache), key), threading.RLock())
        with lock:
            if key not in cache:
                cache[key] = compute()
    return cache[key]


class lazy(Generic[Value]):
    """A `functools.cached_property` with a lock for each instance."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return _once(vars(instance), self._compute.__name__, lambda: self._compute(instance))


def cached(compute: Callable[Concatenate[Owner, Arguments], Value]) -> Callable[Concatenate[Owner, Arguments], Value]:
    """Keep a function's results on its first argument, so that they are freed with it."""

    @wraps(compute)
    def look_up(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        key = compute, args, *kwargs.items()
        return _once(vars(owner).setdefault("_cached", {}), key, lambda: compute(owner, *args, **kwargs))

    return look_up

"""Puts off the import of a module that is slow to load and seldom used.

`importlib.util.LazyLoader` would load it for `from module import name`, or for a submodule.
"""

import sys
import threading
from collections.abc import Callable, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


def defer(name: str, *functions: str) -> None:
    """The module's code runs once one of `functions` is called, or another of its names is read."""
    sys.meta_path.insert(0, _Deferral(name, functions))


class _Deferral(MetaPathFinder, Loader):
    def __init__(self, name: str, functions: Sequence[str]) -> None:
        self._name, self._functions = name, functions
        self._lock = threading.RLock()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == self._name and not target else None
        if not (spec and spec.loader):
            return None
        self._loader, spec.loader = spec.loader, self
        return spec

    def exec_module(self, module: ModuleType) -> None:
        names, has_begun = vars(module), False

        def find(name: str) -> Any:
            nonlocal has_begun
            with self._lock:
                if not has_begun:
                    has_begun = True
                    self._loader.exec_module(module)
            if name not in names:
                raise AttributeError(f"module {self._name!r} has no attribute {name!r}")
            return names[name]

        def stand_in(name: str) -> Callable[..., Any]:
            return lambda *args, **kwargs: find(name)(*args, **kwargs)

        def on_missing(name: str) -> Any:
            # The import system asks every module whether it is a package.
            if name == "__path__":
                raise AttributeError(name)
            # `pickle` asks every module for a name, and expects no other error.
            try:
                return find(name)
            except ImportError as error:
                raise AttributeError(name) from error

        names.update({name: stand_in(name) for name in self._functions}, __getattr__=on_missing)
        names["__loader__"] = names["__spec__"].loader = self._loader

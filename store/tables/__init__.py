"""The schema. Every module here adds its tables to `metadata`."""

import importlib
import pkgutil

from store.tables.base import metadata

__all__ = ["metadata"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

"""`NamedTuple` without importing typing, which takes a quarter as long as Python's own start."""

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:

    class _Fields(type):
        """Makes a named tuple of a class that has only fields, each with a default."""

        def __new__(cls, name, bases, body):
            fields = {key: value for key, value in body.items() if not key.startswith("_")}
            return namedtuple(name, fields, defaults=fields.values(), module=body["__module__"])

    NamedTuple = type.__new__(_Fields, "NamedTuple", (), {})

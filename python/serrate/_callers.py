"""Tells which library is calling, for the few protocols whose callers need different answers."""

import inspect


def is_called_by(*modules: str) -> bool:
    """Whether code of one of these modules, or of a module inside one, is on the stack."""
    prefixes = tuple(f"{module}." for module in modules)
    frame = inspect.currentframe()
    while frame is not None:
        if f"{frame.f_globals.get('__name__')}.".startswith(prefixes):
            return True
        frame = frame.f_back
    return False

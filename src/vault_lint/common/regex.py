"""Regular expressions that are compiled on first use. A run uses few of them, and each takes about 0.3 ms."""

import re
from typing import Any, AnyStr, cast


class LazyPattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # later calls go straight to the compiled pattern
        return value


def regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Use this in place of `re.compile` at the top of a module. Call its methods; `re.sub` cannot take it."""
    return cast("re.Pattern[AnyStr]", LazyPattern(source, flags))

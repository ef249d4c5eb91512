"""A limit on how often one sender may change something."""

from collections import defaultdict, deque
from collections.abc import Hashable
from datetime import datetime, timedelta

from autograder.errors import TooMany


class PerMinute:
    def __init__(self, limit: int, refusal: str) -> None:
        self.limit, self.refusal = limit, refusal
        self._recent: dict[Hashable, deque[datetime]] = defaultdict(lambda: deque(maxlen=limit))

    def count(self, sender: Hashable, time: datetime) -> None:
        recent = self._recent[sender]
        if len(recent) == self.limit and time - recent[0] < timedelta(minutes=1):
            raise TooMany(self.refusal)
        recent.append(time)

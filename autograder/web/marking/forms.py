"""What the marking pages send, in their addresses and their forms."""

from pydantic import BaseModel

from autograder.marking.decide import Action, Verdict
from autograder.marking.piles import SUBMISSIONS
from autograder.marking.rubric import TypedItem


class Place(BaseModel):
    """What a marking screen's address says."""

    assignment: str
    question: str = SUBMISSIONS
    work: str  # the student's alias


class MarkForm(BaseModel):
    version: str
    action: Action = "save"
    item: list[int] = []
    score: str = ""
    comment: str = ""
    extra_credit: str = ""
    starts_from: float | None = None
    together: bool = False
    others: str = ""  # alias:version of each answer that the page offered to mark with this one

    def verdict(self) -> Verdict:
        items = tuple(self.item)
        return Verdict(
            self.action, items, self.score, self.comment, self.extra_credit, self.starts_from
        )

    def marked_with_it(self) -> list[tuple[str, str]]:
        """The alias and the version of each."""
        if not self.together:
            return []
        parts = [other.partition(":") for other in self.others.split()]
        return [(alias, version) for alias, _, version in parts]


class RubricForm(BaseModel):
    version: str
    id: list[int] = []
    text: list[str]  # one more than the ids: the last is a new item
    points: list[str]

    def typed_items(self) -> list[TypedItem]:
        rows = zip([*self.id, None], self.text, self.points, strict=False)
        return [TypedItem(*row) for row in rows]


class RulingForm(BaseModel):
    version: str
    ruling: str  # the button: "accept", "typed" or a number of days
    days: str = ""

    def days_late(self) -> str | None:
        if self.ruling == "accept":
            return None
        return self.days if self.ruling == "typed" else self.ruling

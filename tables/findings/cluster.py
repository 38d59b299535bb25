"""One cluster during one step: its state, the configuration, and what must be judged again."""

from streams.selection import Selection
from streams.times import MINUTE_S
from tables.findings.settings import FindingSettings
from tables.findings.state import CASES, LISTED, OBJECTS, Facts, Known, Ref, node_ref
from tables.step import Step

JUDGE = "judge"
# An alarm that does nothing, but remembers a deletion for longer than any resend or aftermath.
_GRAVE = "grave"
_GRAVE_S = 10 * MINUTE_S


class Cluster:
    def __init__(self, step: Step, settings: FindingSettings, selection: Selection) -> None:
        self.step = step
        self.settings = settings
        self.selection = selection
        self.is_heard = False
        self.touched: dict[Ref, None] = {}
        self.listed: dict[str, list[Ref]] = {}
        """The objects that this step's items brought for each listing."""

    def known(self, ref: Ref) -> Known | None:
        return self.step.get(OBJECTS, ref.by_kind)

    def node(self, name: str) -> Facts | None:
        """A node that was just deleted counts as just recovered: its pods get time to go."""
        if not name:
            return None
        if known := self.known(node_ref(name)):
            return known.facts
        deleted_s = self.buried_s(*node_ref(name))
        return None if deleted_s is None else Facts(recovered_s=deleted_s)

    def bury(self, *identity: str) -> None:
        self.step.set_alarm((_GRAVE, *identity), self.step.now_s + _GRAVE_S)

    def buried_s(self, *identity: str) -> float | None:
        until_s = self.step.alarm_time_s((_GRAVE, *identity))
        return None if until_s is None else until_s - _GRAVE_S

    def has_lost(self, node_name: str) -> bool:
        node = self.node(node_name)
        return node is not None and node.lost_s is not None

    def has_listed(self, kind: str, namespace: str) -> bool:
        return any(self.step.get(LISTED, (kind, scope)) is not None for scope in ("", namespace))

    def touch(self, subject: Ref) -> None:
        """Has the subject judged when the step ends, once however often it is touched."""
        self.touched[subject] = None

    def touch_case(self, subject: Ref, *, news: bool = False) -> None:
        """For what can change a finding, but not start one. `news` is for its context."""
        if case := self.step.get(CASES, subject):
            if news:
                case.has_news = True
                self.step.put(CASES, subject, case)
            self.touch(subject)

    def judge_by(self, subject: Ref, at_s: float) -> None:
        set_s = self.step.alarm_time_s((JUDGE, *subject))
        if set_s is None or at_s < set_s:
            self.step.set_alarm((JUDGE, *subject), at_s)

"""Services, storage and custom resources."""

from contextlib import suppress

from streams.errors import BadInput
from tables.findings.checks.exam import Exam, Reading
from tables.findings.manifests import Condition, Shape, Status
from tables.findings.state import Facts


class _ServiceSpec(Shape):
    selector: dict[str, str] | None = None


class _CustomStatus(Shape):
    conditions: list[Condition]


def check_service(exam: Exam) -> Reading:
    return Reading(Facts(selector=exam.spec(_ServiceSpec).selector or {}))


def check_volume(exam: Exam) -> Reading:
    status = exam.status(Status)
    if status.phase not in ("Failed", "Lost"):
        return Reading(Facts())
    message = f"{exam.ref} is {status.phase}"
    return Reading(Facts([exam.problem("VolumeFailed", message, status.message)]))


def check_custom(exam: Exam) -> Reading:
    conditions = []
    # Conditions are a convention, which a custom resource is free not to follow.
    with suppress(BadInput):
        conditions = exam.status(_CustomStatus).conditions
    problems = [
        exam.problem(
            "ConditionFailed",
            f"{each.type} is False for {exam.ref}",
            each.detail,
            since=each.last_transition_time,
        )
        for each in conditions
        if each.type in ("Ready", "Available") and each.status == "False"
    ]
    return Reading(Facts(problems[:1]))


def check_nothing(exam: Exam) -> Reading:
    return Reading(Facts())

from producers.hub.waiting import MAX_WAIT_S, MAX_WAITING, WaitingRoom
from streams import hub
from streams.times import DAY_S
from tests.support.ocm import event, joined, managed_cluster, policy, replica
from tests.support.ocm_story import Story, stored
from tests.support.timeline import stamp

ROOT = stored(policy("limits", a="NonCompliant"))
BROKE = (stamp(1), "NonCompliant; violation - limitranges not found")
HEALED = (stamp(2), "Compliant; notification - limitranges found")


def started(*objects, **settings):
    story = Story(**settings)
    story.see(*objects)
    story.everything()
    return story


def replicated(story):
    return story.changes().entries(hub.REPLICATED_POLICY_EVENTS)


def test_each_entry_of_a_history_is_sent_once():
    story = started(ROOT, managed_cluster("a", joined("id-a")))
    story.see(replica("limits", "a", BROKE))
    assert replicated(story) == [
        {
            "eventName": f"policies.limits.{stamp(1)}",
            "eventNamespace": "a",
            "message": BROKE[1],
            "reason": "PolicyStatusSync",
            "count": 1,
            "source": {"component": "policy-status-history-sync"},
            "createdAt": stamp(1),
            "policyId": "uid-limits",
            "clusterId": "id-a",
            "clusterName": "a",
            "compliance": "NonCompliant",
        }
    ]
    story.see(replica("limits", "a", BROKE, HEALED), replica("limits", "a", BROKE, HEALED))
    assert [each["compliance"] for each in replicated(story)] == ["Compliant"]


def test_a_cluster_that_reports_late_loses_nothing():
    story = started(ROOT, replica("limits", "a", HEALED), replica("limits", "late"))
    story.second = 3 * DAY_S
    story.see(replica("limits", "late", BROKE, HEALED))
    assert [each["createdAt"] for each in replicated(story)] == [stamp(1), stamp(2)]


def test_of_an_old_history_only_the_latest_entry_is_sent_at_the_start():
    story = started(ROOT)
    story.second = 3 * DAY_S
    story.see(replica("limits", "a", BROKE, HEALED))
    assert [each["createdAt"] for each in replicated(story)] == [stamp(2)]


def test_a_deleted_replicas_history_is_forgotten():
    story = started(ROOT, replica("limits", "a", BROKE))
    story.reporter.remove_replica("a", "policies.limits")
    story.see(replica("limits", "a", BROKE))
    assert len(replicated(story)) == 1


def test_a_policy_with_dots_in_its_name_keeps_its_events():
    story = started(policy("cis.v1.2", a="NonCompliant"))
    story.see(replica("cis.v1.2", "a", BROKE))
    assert [each["policyId"] for each in replicated(story)] == ["uid-cis.v1.2"]


def test_events_that_overtake_their_policy_wait_for_it():
    story = started()
    story.see(replica("limits", "a", BROKE), event(ROOT, "PolicyPropagation", stamp(1)))
    assert story.changes() == []

    story.see(ROOT)
    said = story.changes()
    assert len(said.entries(hub.REPLICATED_POLICY_EVENTS)) == 1
    [root_event] = said.entries(hub.ROOT_POLICY_EVENTS)
    assert (root_event["policyId"], root_event["compliance"]) == ("uid-limits", "NonCompliant")


def test_events_about_a_replica_a_predecessor_or_another_kind_of_policy_are_not_the_roots():
    story = started(ROOT)
    others = (
        replica("limits", "a"),
        stored(policy("limits"), uid="deleted"),
        ROOT | {"apiVersion": "kyverno.io/v1"},
    )
    story.see(*(event(about, "PolicyPropagation", stamp(1)) for about in others))
    assert story.changes() == []


def test_single_mode_sends_each_event_as_an_object():
    story = started(ROOT, send_mode="single")
    story.see(replica("limits", "a", BROKE, HEALED))
    said = story.changes()

    assert [event.extensions[hub.SEND_MODE] for event in said] == ["single", "single"]
    sent = said.data(hub.REPLICATED_POLICY_EVENTS)
    assert [each["compliance"] for each in sent] == ["NonCompliant", "Compliant"]


def test_waiting_events_are_bounded_in_number_and_age():
    room = WaitingRoom()
    for number in range(MAX_WAITING + 5):
        room.add("many", number, now_s=0)
    assert room.release("many", now_s=1) == list(range(5, MAX_WAITING + 5))

    room.add("late", "event", now_s=1)
    assert room.release("late", now_s=MAX_WAIT_S + 2) == []

import pytest

from streams import hub
from streams.topics import CLUSTERS
from tests.support.kube import manifest
from tests.support.ocm import PASSWORD, event, joined, managed_cluster
from tests.support.ocm_story import Story, stored
from tests.support.timeline import stamp

EDGE = managed_cluster("edge-1", joined())


def started(*objects):
    story = Story()
    story.see(*objects)
    story.everything()
    return story


def edge(story):
    return story.outputs.latest(CLUSTERS)["hub1/edge-1"]


def job(name):
    return manifest("batch/v1", "Job", name, "edge-1")


def test_a_cluster_with_no_id_claim_is_listed_under_its_uid_until_it_has_one():
    story = started(EDGE)
    assert (edge(story)["id"], edge(story)["phase"]) == ("uid-edge-1", "Imported")

    story.see(managed_cluster("edge-1", joined(claim="c1")))
    assert [list(bundle) for bundle in story.changes().data(hub.MANAGED_CLUSTERS)] == [["update"]]
    assert edge(story)["id"] == "c1"


def test_how_to_reach_a_cluster_stays_on_the_hub():
    story = Story()
    story.see(EDGE)
    text = b"".join(event.data for event in story.everything()).decode()
    assert "edge-1" in text
    assert PASSWORD not in text
    assert ".invalid" not in text


def test_a_cluster_being_deleted_is_gone():
    story = started(EDGE)
    story.see(EDGE | {"metadata": {"name": "edge-1", "deletionTimestamp": stamp(6)}})
    story.changes()
    assert edge(story)["phase"] == "Detached"


def test_the_last_cluster_deleted_while_the_agent_was_down_is_detached():
    story = started(EDGE)
    story.restart()
    story.everything()
    assert edge(story)["phase"] == "Detached"


def test_a_detaching_event_that_outlives_its_cluster_is_sent():
    story = started(EDGE)
    story.reporter.remove_cluster("", "edge-1")
    story.see(event(EDGE, "Detaching", stamp(6)))
    story.changes()
    assert [entry["reason"] for entry in edge(story)["timeline"]] == ["Detaching"]


def test_a_cluster_made_again_between_two_reports_begins_a_new_life():
    story = started(EDGE)
    story.second = 8
    story.see(stored(managed_cluster("edge-1"), 8, "second"), event(EDGE, "Importing", stamp(9)))
    story.changes()
    assert (edge(story)["id"], edge(story)["phase"]) == ("second", "Importing")


def test_a_cluster_that_came_and_went_between_two_reports_is_not_mentioned():
    story = started()
    story.see(EDGE)
    story.reporter.remove_cluster("", "edge-1")
    assert story.changes() == []


def test_a_provisioning_job_counts_once_its_cluster_exists_and_other_jobs_never():
    story = started()
    story.see(*(event(job(n), "SuccessfulCreate", stamp(6)) for n in ("edge-1-0-provision", "x")))
    assert story.changes() == []

    story.see(managed_cluster("edge-1"))
    [sent] = story.changes().entries(hub.CLUSTER_EVENTS)
    assert sent["message"].startswith("Provisioning job edge-1-0-provision has started")
    assert edge(story)["phase"] == "Provisioning"


@pytest.mark.parametrize(
    ("fields", "second"),
    [
        ({"series": {"count": 2, "lastObservedTime": stamp(4)}, "lastTimestamp": stamp(3)}, 4),
        ({"lastTimestamp": stamp(3), "eventTime": stamp(2)}, 3),
        ({"eventTime": stamp(2)}, 2),
        ({}, 0),
    ],
)
def test_an_event_is_dated_by_the_last_time_it_happened(fields, second):
    story = Story()
    story.see(event(EDGE, "Importing", None) | fields)
    assert story.everything().entries(hub.CLUSTER_EVENTS)[0]["createdAt"] == stamp(second)


def test_a_large_inventory_is_split_into_bundles_and_ends_with_the_full_list():
    story = Story(max_message_bytes=5000)
    story.see(*(managed_cluster(f"edge-{number}", joined()) for number in range(200)))
    said = story.everything().of(hub.MANAGED_CLUSTERS)

    assert max(len(event.data) for event in said) <= 5000
    *bundles, first_piece, last_piece = said
    assert not [bundle for bundle in bundles if hub.CHUNKED_SIZE in bundle.extensions]
    assert first_piece.id == last_piece.id
    assert first_piece.extensions[hub.CHUNK_END] == "5000"
    assert last_piece.extensions[hub.CHUNK_END] == last_piece.extensions[hub.CHUNKED_SIZE]
    assert [c["phase"] for c in story.outputs.latest(CLUSTERS).values()] == ["Imported"] * 200

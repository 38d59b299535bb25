import pytest
from msgspec.structs import replace

from agents.topics import prepare_topics
from streams.errors import Unavailable
from streams.kafka.admin import ensure_topics, topic_config
from streams.topics import FINDINGS, KUBELET, changelog
from tests.support.ledger import Ledger
from tests.support.topics import configure


async def test_new_topics_take_their_count_from_one_that_a_producer_made_first(kafka):
    await ensure_topics(replace(kafka, partitions=3), [KUBELET])
    assert set((await prepare_topics(kafka, [Ledger()])).values()) == {3}


async def test_a_changelog_with_another_count_is_refused(kafka):
    await ensure_topics(replace(kafka, partitions=3), [changelog("ledger")])
    with pytest.raises(Unavailable, match="ledger-changelog has 3 partitions"):
        await prepare_topics(kafka, [Ledger()])


@pytest.mark.parametrize(
    ("config", "cure"),
    [
        ({"max.message.bytes": 2**25}, "cleanup.policy=compact"),
        ({"cleanup.policy": "compact"}, "max.message.bytes"),
        (topic_config(FINDINGS) | {"delete.retention.ms": 1000}, "delete.retention.ms"),
    ],
)
async def test_a_topic_that_would_lose_records_is_refused(kafka, config, cure):
    await ensure_topics(kafka, [FINDINGS])
    await configure(kafka, FINDINGS, config)
    with pytest.raises(Unavailable, match=f"findings needs {cure}"):
        await prepare_topics(kafka, [Ledger()])

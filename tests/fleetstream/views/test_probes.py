import subprocess

from prometheus_client.parser import text_string_to_metric_families

from devenv.processes import program
from tests.support.web import generated_fleet, replicas


async def samples(api):
    families = text_string_to_metric_families((await api.ask("/metrics")).body.decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def promtool_check(text):
    command = [program("promtool", "apt-get install prometheus"), "check", "metrics"]
    return subprocess.run(command, input=text, capture_output=True)


async def test_promtool_finds_no_fault(api):
    text = (await api.ask("/metrics")).body

    checked = promtool_check(text)

    assert (checked.returncode, checked.stderr) == (0, b"")
    assert b'fleetstream_published_total{topic="findings"}' in text
    assert b'fleetstream_hubs{status="inactive"} 1.0' in text


async def test_the_replicas_totals_add_up_to_the_fleets():
    async with replicas(generated_fleet(8, 5, 3).pipeline, {}, {}) as running:
        each = [await samples(api) for api, _ in running]
        summary = await running[0][0].get("summary")

    def total(*key):
        return sum(own[key] for own in each)

    assert total("fleetstream_partitions_ready") == 4
    assert total("fleetstream_hubs", "active") == 8
    assert total("fleetstream_clusters", "Imported") == 40
    assert total("fleetstream_compliance_pairs", "compliant") == summary["pairs"]["compliant"]
    assert total("fleetstream_findings_firing", "WARNING") == summary["findings"]["WARNING"] > 0
    assert total("fleetstream_table_keys", "fleet") > total("fleetstream_table_keys", "node-usage")
    assert not [key for key in each[0] if "hub-0" in str(key)]


async def test_a_recovering_replica_is_alive_but_not_ready_and_gives_no_totals():
    async with replicas(generated_fleet(1, 1, 1).pipeline, {}) as [(api, share)]:
        share.is_ready = False
        assert [(await api.ask(path)).status for path in ("/healthz", "/readyz")] == [200, 503]
        names = {name for name, *_ in await samples(api)}
        share.is_alive = False
        assert (await api.ask("/healthz")).status == 503

    assert "fleetstream_events_total" in names
    assert "fleetstream_hubs" not in names

"""The manual cannot drift from the code."""

import re
import shlex
import subprocess
import sys
from collections import deque
from functools import cache

import click
import jsonschema
import orjson
import pytest

from devenv.processes import ROOT, Process
from devenv.reference.files import DOCS, generated
from devenv.reference.tables import leaf_commands
from fleetstream.config import load_config
from fleetstream.replay.recordings import play
from fleetstream.runners.embedded import Pipeline
from streams.dead_letters import Place
from streams.objects import Added, ObjectBatch
from streams.topics import ALL_OUTPUTS, FINDINGS, KUBELET, OBJECTS
from tests.support.policy_engines import report
from tests.support.replaying import AGENTS, replay
from tests.support.timeline import Outputs, at
from tests.support.topics import publish

PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
COMMANDS = dict(leaf_commands())


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def shown_commands(program):
    for page in PAGES:
        for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
            for part in re.split(r" (?:\||&&|>) ", line):
                if part.strip().startswith(f"{program} "):
                    yield shlex.split(part, comments=True)[1:]


@cache
def example():
    return replay(ROOT / "README.md", example=True)  # Whose lines are all dead letters.


def test_generated_files_are_current():
    stale = [path.name for path, text in generated().items() if path.read_text() != text]
    assert stale == [], "run `make docs`"


@pytest.mark.parametrize("words", list(shown_commands("fleetstream")), ids=" ".join)
def test_a_command_that_is_shown_is_accepted(words, monkeypatch):
    monkeypatch.setattr(click.Path, "convert", lambda self, value, *_: value)
    length = 1 if words[0] in COMMANDS else 2
    context = COMMANDS[" ".join(words[:length])].make_context("fleetstream", words[length:])
    assert load_config(None, context.meta.get("fleetstream.overrides", {}))


@pytest.mark.parametrize("words", list(shown_commands("make")), ids=" ".join)
def test_a_target_that_is_shown_exists(words):
    assert subprocess.run(["make", "-n", *words], cwd=ROOT, capture_output=True).returncode == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if page.name not in PAGES[0].read_text()] == []


@pytest.mark.parametrize("page", sorted((DOCS / "how-to").glob("*.md")), ids=lambda page: page.name)
def test_the_configurations_of_a_how_to_load(page, tmp_path):
    assert blocks(page, "sh")
    for text in blocks(page, "yaml"):
        (tmp_path / "config.yaml").write_text(text)
        assert load_config(str(tmp_path / "config.yaml"), {}) != load_config(None, {})


def test_the_example_configuration_loads(tmp_path):
    (tmp_path / "config.yaml").write_text(blocks(DOCS / "configuration.md", "yaml")[0])
    assert load_config(str(tmp_path / "config.yaml"), {}).fleet.import_stuck_seconds == 1800


@pytest.mark.parametrize("topic", [*ALL_OUTPUTS, KUBELET, OBJECTS], ids=lambda topic: topic.name)
def test_the_examples_records_fit_their_schema(topic):
    inputs = Outputs(message for message in play((), "default", example=True) if message.key)
    records = (example() if topic in ALL_OUTPUTS else inputs).on(topic)
    schema = orjson.loads((DOCS / "schemas" / f"{topic.name}.json").read_bytes())
    assert records
    for record in records[:: len(records) // 20 + 1]:
        jsonschema.Draft202012Validator(schema).validate(record)


async def test_the_consumer_example_prints_findings(kafka, tmp_path):
    await publish(kafka, [message for message in example() if message.topic == FINDINGS])
    command = [sys.executable, "-c", blocks(DOCS / "outputs.md", "python")[0]]
    consumer = Process([*command, kafka.servers, kafka.prefix], tmp_path / "consumer.log")
    try:
        line = "firing HIGH Deployment shop/payments is crash looping"
        assert consumer.wait_until(lambda: line in consumer.log.read_text(), "a finding")
    finally:
        consumer.kill()


def test_each_agent_emits_to_just_the_topics_that_the_diagram_shows():
    pipeline, emitted = Pipeline(AGENTS), {rules.name: set() for rules in AGENTS}
    waiting = deque(play((), "default", example=True))
    # The example has no policy engine.
    failing = Added(time=at(0), object=report("web", "fail"))
    waiting.append(ObjectBatch(cluster="other", items=[failing]).to_message(0))
    while waiting:
        if machine := pipeline.machines.get((message := waiting.popleft()).topic):
            outputs = machine.process(message, Place(), 0)
            emitted[machine.rules.name].update(output.topic for output in outputs)
            waiting += outputs
    assert emitted == {rules.name: set(rules.outputs) for rules in AGENTS}

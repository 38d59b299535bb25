"""Fails if an upgrade moves a private name of Faust, or if one is used outside its module."""

import ast
import inspect
import re
from pathlib import Path

import faust
import pytest
from faust.stores.rocksdb import Store
from faust.tables.manager import TableManager
from faust.tables.recovery import Recovery
from faust.transport.drivers.aiokafka import AIOKafkaConsumerThread, Consumer

from agents import faust_internals

# Each private name, with a class of Faust that must both have it and still use it.
RELIED_ON = {
    "_create_worker_consumer": AIOKafkaConsumerThread,
    "_ensure_consumer": AIOKafkaConsumerThread,
    "_consumer": AIOKafkaConsumerThread,
    "_coordinator": AIOKafkaConsumerThread,
    "_new_consumer_thread": Consumer,
    "_thread": Consumer,
    "_resume_streams": Recovery,
    "_recovery": TableManager,
    "_new_transport": faust.App,
    "_db_for_partition": Store,
}
OUR_OWN = {"_events", "_message"}


@pytest.mark.parametrize("name", RELIED_ON)
def test_faust_still_uses_the_private_name(name):
    classes = [c for c in RELIED_ON[name].__mro__ if c.__module__.startswith("faust")]
    assert re.search(rf"\.{name}\b", "".join(map(inspect.getsource, classes)))


def test_the_list_above_is_complete():
    tree = ast.parse(inspect.getsource(faust_internals))
    used = {getattr(node, "attr", None) for node in ast.walk(tree)}
    used |= {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    assert {n for n in used if n and re.match("_[a-z]", n)} - OUR_OWN == RELIED_ON.keys()


def test_no_other_module_that_imports_faust_reaches_into_another_object():
    root = Path(faust_internals.__file__).parent.parent
    sources = [*root.glob("agents/*.py"), *root.glob("fleetstream/**/*.py")]
    reaching = {
        path.name
        for path in sources
        if re.search(r"^(from|import) faust", text := path.read_text(), re.MULTILINE)
        and re.search(r"(?<!self)\._[a-z]", text)
    }
    assert reaching == {"faust_internals.py"}

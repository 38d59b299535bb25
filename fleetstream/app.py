"""For `faust -A fleetstream.app worker`, configured by `FLEETSTREAM_*` variables."""

from fleetstream.commands.worker import worker
from fleetstream.flags import config_of
from fleetstream.worker import create_app

app = create_app(config_of(worker.make_context("worker", [])))

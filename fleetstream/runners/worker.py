"""Assembles one Faust replica: the agents, and the views over their tables."""

from agents.app import WorkerApp
from fleetstream import plugins, topology
from fleetstream.config import Config
from fleetstream.views import server
from fleetstream.views.api.history_database import open_history

__all__ = ["create_app"]


def create_app(config: Config) -> WorkerApp:
    web = server.faust_settings(config.web)
    app = WorkerApp(
        config.kafka, config.worker, topology.agents(config), web, config.expected_sources
    )
    server.mount(app, app, config.web, plugins.routes(config), open_history(config.history))
    return app

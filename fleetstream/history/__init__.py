"""The history database: what the output topics said, kept in SQLite or PostgreSQL."""

import logging

# It announces its plugins as it is imported, and its dialect at every start.
logging.getLogger("alembic").setLevel(logging.WARNING)

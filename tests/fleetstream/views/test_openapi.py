import re

import orjson
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from devenv.processes import ROOT
from fleetstream.views.openapi import document
from tests.support.web import LISTS, UNPAGED


async def test_the_description_is_valid_and_the_copy_in_the_docs_is_current(api):
    served = await api.ask("/api/v1/openapi.json")

    validate(served.json)
    how = "run: python -m fleetstream.views.openapi > docs/openapi.json"
    assert served.json == orjson.loads((ROOT / "docs/openapi.json").read_bytes()), how


async def test_every_answer_fits_its_schema(api):
    description = orjson.loads(document())
    for route in LISTS + UNPAGED:
        operation = description["paths"][f"/api/v1/{route.partition('?')[0]}"]["get"]
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        validator = Draft202012Validator(schema | {"components": description["components"]})

        validator.validate(await api.get(route, **({} if route in UNPAGED else {"limit": 20})))


def test_the_manual_lists_every_route():
    listed = re.findall(r"^\| `(/[^`]*)`", (ROOT / "docs/api.md").read_text(), re.MULTILINE)

    assert set(listed) == set(orjson.loads(document())["paths"])

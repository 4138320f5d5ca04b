"""`python -m dalang.server.openapi` prints the schema that the page's client is made from."""

import json
import sys

from dalang.core.areas import plugins_of
from dalang.server import AREAS
from dalang.server.api import describe_api

# On import, so that the updater can try every feature of a new version.
PLUGINS = plugins_of(AREAS)

if __name__ == "__main__":
    json.dump(describe_api(PLUGINS), sys.stdout, indent=2)

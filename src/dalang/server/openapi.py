"""`python -m dalang.server.openapi` prints the schema that the page's client is made from."""

import json
import sys

from dalang.core.areas import plugins_of
from dalang.server import AREAS
from dalang.server.api import describe_api

if __name__ == "__main__":
    json.dump(describe_api(plugins_of(AREAS)), sys.stdout, indent=2)

"""`python -m dalang.server.openapi` prints the schema that the page's client is made from."""

import json
import sys

from dalang.core.plugins import Plugins
from dalang.server.api import describe_api
from dalang.server.features import FEATURES

if __name__ == "__main__":
    json.dump(describe_api(Plugins(FEATURES)), sys.stdout, indent=2)

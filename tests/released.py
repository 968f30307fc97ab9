"""What each released version wrote in the same conversations, in fixtures/version-N.

`threads.sqlite` and `postgres.sql.gz` are its databases, and `export.json` is its export. For each thread,
`shown.json` has what its `show --all --json` printed, and the nodes that its /steps listed for each turn.
"""

import gzip
import json
import shutil
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"
VERSIONS = sorted(int(folder.name.removeprefix("version-")) for folder in FIXTURES.glob("version-*"))


def restore(version, location):
    """Fill an empty database of either kind."""
    folder = FIXTURES / f"version-{version}"
    if "://" not in location:
        shutil.copy(folder / "threads.sqlite", location)
        return
    import psycopg

    with psycopg.connect(location, autocommit=True) as connection:
        connection.execute(gzip.decompress((folder / "postgres.sql.gz").read_bytes()))


def shown(version):
    return json.loads((FIXTURES / f"version-{version}/shown.json").read_bytes())

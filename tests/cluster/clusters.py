"""A real Spark cluster on free ports of the loopback interface, and a warehouse on it.

KONTOR_TEST_CLUSTER may name a running one, for the tests that harm none.
"""

import atexit
import functools
import os
import secrets
import signal
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "tests/cli"), str(ROOT / "tools")]

from local_cluster import LocalCluster, Shape, free_port  # noqa: E402
from program import PATIENCE, ProgramTest  # noqa: E402


@functools.cache
def own_cluster():
    folder = tempfile.TemporaryDirectory(prefix="kontor-cluster-")
    cluster = LocalCluster(Path(folder.name))
    atexit.register(folder.cleanup)
    atexit.register(cluster.stop)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    cluster.start(Shape(free_port(), memory="1g", light=True, token=secrets.token_hex()))
    return cluster


def reach(is_own=False):
    """The address, and the environment that has the token."""
    if "KONTOR_TEST_CLUSTER" in os.environ and not is_own:
        return os.environ["KONTOR_TEST_CLUSTER"], {}
    shape = own_cluster().shape
    return f"sc://127.0.0.1:{shape.port}", {"KONTOR_CLUSTER_TOKEN": shape.token}


def wait_until(is_so):
    end = time.monotonic() + PATIENCE
    while not is_so():
        if time.monotonic() > end:
            raise AssertionError("it never happened")
        time.sleep(0.05)


class ClusterTest(ProgramTest):
    harms_cluster = False

    def setUp(self):
        super().setUp()
        self.address, token = reach(self.harms_cluster)
        self.environment |= token
        self.storage = self.warehouse / "cluster"

    def init(self, sql=None):
        self.call("init", "--cluster", self.address)
        if sql:
            self.call("sql", sql)

    def data_files(self):
        return set((self.storage / "tables").iterdir())

    def work_files(self):
        return [name for _, _, names in os.walk(self.storage / "work") for name in names]

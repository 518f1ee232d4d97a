"""A Ray cluster of two nodes and an S3 server, on a network that has only loopback."""

import os
import socket
import subprocess

import pytest
from support import wait_until

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    pytest.exit("these tests need a network of their own; run scripts/test cluster", 2)

os.environ.update(
    RAY_USAGE_STATS_ENABLED="0",
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # It then takes loopback, and does not probe for a route.
    RAY_worker_niceness="0",  # Or any other work on the machine starves the tasks.
    RAY_enable_worker_prestart="0",  # A node that takes 15 seconds to start gives up.
    RAY_prestart_worker_first_driver="0",
    RAY_DATA_DISABLE_PROGRESS_BARS="1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="tests",
    AWS_SECRET_ACCESS_KEY="tests",
    AWS_DEFAULT_REGION="us-east-1",
    FSSPEC_S3_ENDPOINT_URL="http://127.0.0.1:8333",
    no_proxy="*",
)


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """The file system of a SeaweedFS server, with an empty bucket named "bucket"."""
    import fsspec

    folder = tmp_path_factory.mktemp("s3")
    command = ["weed", "server", "-s3", "-ip=127.0.0.1", "-dir=.", "-master.telemetry=false"]
    command += ["-master.volumeSizeLimitMB=64", "-volume.max=64", "-volume.minFreeSpace=0"]
    with open(folder / "log", "wb") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)

    def listens():
        assert server.poll() is None, (folder / "log").read_text()
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", 8333)) == 0

    try:
        wait_until(listens)
        system = fsspec.filesystem("s3", use_listings_cache=False)
        system.mkdir("bucket")
        yield system
    finally:
        server.kill()
        server.wait()


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """The head, which has two CPUs. A test adds the second node."""
    import ray
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    patch = pytest.MonkeyPatch()
    patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))  # Ray writes a token there.
    # Even with statistics off, this process asks for cloud metadata and reports that they are off.
    patch.setattr(Node, "start_api_server", lambda *_, **__: None)
    cluster = Cluster()
    try:
        bare = {"include_dashboard": False, "include_log_monitor": False, "no_monitor": True}
        cluster.add_node(num_cpus=2, object_store_memory=400 << 20, **bare)
        ray.init(cluster.address)
        yield cluster
    finally:
        ray.shutdown()
        cluster.shutdown()
        patch.undo()

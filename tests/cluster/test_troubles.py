"""Signing in to the cluster, cancelling, and processes that die."""

import asyncio
import contextlib
import signal
import ssl
import subprocess
import threading

from clusters import ClusterTest, free_port, own_cluster, wait_until
from program import numbers

ROWS = 400_000
TOTALS = "SELECT COUNT(*), SUM(n), COUNT(DISTINCT n) FROM t"


@contextlib.contextmanager
def tls_gateway(certificate, key, port):
    """Spark Connect has no TLS of its own, and is run behind such a proxy. Gives its port."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    context.set_alpn_protocols(["h2"])

    async def pass_on(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while block := await reader.read(65536):
                writer.write(block)

    async def serve(reader, writer):
        answers, requests = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pass_on(reader, requests), pass_on(answers, writer))

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0, ssl=context))
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
        loop.run_until_complete(server.wait_closed())
        loop.close()


class SigningIn(ClusterTest):
    harms_cluster = True

    def test_a_wrong_token_or_port_makes_no_warehouse(self):
        del self.environment["KONTOR_CLUSTER_TOKEN"]
        said = self.errors("init", "--cluster", self.address + "/;token=hunter2")
        self.assertIn("does not accept the token", said)
        self.assertNotIn("hunter2", said)
        nowhere = f"sc://127.0.0.1:{free_port()}"
        self.assertIn("cannot be reached", self.errors("init", "--cluster", nowhere))
        self.assertFalse(self.warehouse.exists())

    def test_tls_checks_the_certificate(self):
        request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out server.pem -subj /CN=test"
        words = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(words, cwd=self.folder, check=True, capture_output=True)
        files = self.folder / "server.pem", self.folder / "key.pem"
        with tls_gateway(*files, own_cluster().shape.port) as port:
            address = f"sc://127.0.0.1:{port}/;use_ssl=true"
            self.assertIn("cannot be reached", self.errors("init", "--cluster", address))
            self.call("init", "--cluster", address, "--cluster-certificate", "server.pem")
            script = "CREATE TABLE t (n int); INSERT t VALUES (2), (3); SELECT SUM(n) FROM t"
            self.assertEqual(self.rows(script), [(5,)])


class Deaths(ClusterTest):
    harms_cluster = True

    def setUp(self):
        super().setUp()
        self.init("CREATE TABLE t (n bigint, text varchar(40)); INSERT t VALUES (-1, 'old')")
        self.before = self.data_files()

    def start_load(self):
        """Returns once the workers are writing."""
        for part in range(4):
            lines = (f"{n},text {n * 7919}\n" for n in range(part, ROWS, 4))
            self.write(f"data/{part}.csv", "".join(lines))
        load = self.start("sql", f"COPY INTO t FROM '{self.folder}/data/'")
        wait_until(lambda: any(name.startswith("part-") for name in self.work_files()))
        return load

    def assert_as_it_was(self):
        self.assertEqual(self.rows(TOTALS), [(1, -1, 1)])
        # Tasks may have outlived the statement, until the server saw that it had lost its client.
        wait_until(lambda: self.call("sql", "SELECT 1") and not self.work_files())
        self.assertEqual(self.data_files(), self.before)

    def test_a_load_outlives_a_worker(self):
        load = self.start_load()
        own_cluster().kill("worker-1")
        self.addCleanup(own_cluster().start_worker, "worker-1")
        self.assertIsNone(load.poll())
        self.finish(load, 0)
        self.assertEqual(self.rows(TOTALS), [(ROWS + 1, sum(range(ROWS)) - 1, ROWS + 1)])
        self.assertEqual(self.work_files(), [])

    def test_a_killed_server_changes_nothing(self):
        load = self.start_load()
        own_cluster().kill("server")
        try:
            self.assertIn("cannot be reached", self.finish(load, 1)[1])
        finally:
            own_cluster().start_server()
        self.assert_as_it_was()

    def test_a_killed_kontor_changes_nothing(self):
        load = self.start_load()
        load.kill()
        load.wait()
        self.assert_as_it_was()

    def test_files_of_a_transaction_that_never_ended_are_removed(self):
        script = "BEGIN TRANSACTION; UPDATE t SET n = 5; WAITFOR DELAY '01:00'"
        process = self.start("sql", script)
        wait_until(lambda: self.data_files() > self.before)
        process.kill()
        process.wait()
        self.assert_as_it_was()

    def test_a_cancellation_frees_the_workers(self):
        self.call(
            "sql", f"SELECT n INTO many FROM {numbers(7)}; SELECT n INTO few FROM {numbers(4)}"
        )
        endless = "DELETE many WHERE EXISTS (SELECT * FROM few WHERE (many.n ^ few.n) % 97 = 99)"
        # Each would keep a core of the cluster's two for far longer than the test waits.
        for _ in range(2):
            process = self.start("sql", endless)
            wait_until(lambda: any(name.startswith("part-") for name in self.work_files()))
            process.send_signal(signal.SIGINT)
            self.assertIn("ancelled", self.finish(process, 1)[1])
            self.assertEqual(self.rows(TOTALS), [(1, -1, 1)])

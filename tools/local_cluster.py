"""Starts or stops a Spark master, two workers and a Connect server, all on the loopback interface.

Whoever can reach the ports can run code as this user, so this is for trials and tests.
"""

import argparse
import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HOST = "127.0.0.1"
INSTALLED = Path(__file__).resolve().parents[1] / ".toolchain/originals"
SPARK_HOME = INSTALLED / "lib/python3.13/site-packages/pyspark"
PATIENCE_SECONDS = 300
# Short statements gain nothing from the optimising compiler, which takes a core for minutes.
LIGHT_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m"


@dataclass(frozen=True)
class Shape:
    port: int = 15002
    cores: int = 1
    memory: str = "2g"
    light: bool = False
    token: str = ""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def birth_of(process: int) -> str | None:
    """Tells a live process from a later one with the same number."""
    try:
        fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if fields[0] == "Z" else fields[19]


class LocalCluster:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.record = self.folder / "processes.json"
        self.children: list[subprocess.Popen[bytes]] = []
        self.shape = Shape()
        self.master = ""

    def running(self) -> dict[str, int]:
        noted = json.loads(self.record.read_text()) if self.record.exists() else {}
        return {name: pid for name, (pid, birth) in noted.items() if birth_of(pid) == birth}

    def start(self, shape: Shape) -> None:
        if is_listening(shape.port):
            raise RuntimeError(f"Port {shape.port} is in use.")
        self.shape = shape
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            port = free_port()
            self.master = f"spark://{HOST}:{port}"
            own = ["--host", HOST, "--port", str(port), "--webui-port", "0"]
            self.launch("master", "deploy.master.Master", own)
            self.wait_for("master", lambda: is_listening(port))
            self.start_worker("worker-1")
            self.start_worker("worker-2")
            self.start_server()
        except BaseException:
            self.stop()
            raise

    def start_worker(self, name: str) -> None:
        room = ["--cores", str(self.shape.cores), "--memory", self.shape.memory]
        place = ["--host", HOST, "--webui-port", "0", "--work-dir", str(self.folder / name)]
        self.launch(name, "deploy.worker.Worker", [*room, *place, self.master])

    def start_server(self) -> None:
        java = LIGHT_JAVA if self.shape.light else ""
        settings = {
            "spark.master": self.master,
            "spark.connect.grpc.binding.address": HOST,
            "spark.connect.grpc.binding.port": self.shape.port,
            "spark.driver.bindAddress": HOST,
            "spark.driver.host": HOST,
            "spark.driver.extraJavaOptions": java,
            "spark.executor.memory": self.shape.memory,
            "spark.executor.extraJavaOptions": java,
            "spark.locality.wait": 0,
            "spark.sql.catalogImplementation": "in-memory",
            "spark.sql.shuffle.partitions": 4 * self.shape.cores,
            "spark.sql.warehouse.dir": self.folder / "spark-warehouse",
            # A cancelled task notices only when it next reads its input.
            "spark.task.reaper.enabled": "true",
            "spark.task.reaper.killTimeout": "20s",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
        }
        words = [word for name, value in settings.items() for word in ("-c", f"{name}={value}")]
        server = "org.apache.spark.sql.connect.service.SparkConnectServer"
        self.launch("server", "deploy.SparkSubmit", [*words, "--class", server, "spark-internal"])
        self.wait_for("server", lambda: is_listening(self.shape.port))

    def launch(self, name: str, main_class: str, words: list[str]) -> None:
        (self.folder / "log4j2.properties").write_text(
            "rootLogger.level = warn\nrootLogger.appenderRef.log.ref = log\n"
            "appender.log.type = Console\nappender.log.name = log\n"
            "appender.log.layout.type = PatternLayout\n"
            "appender.log.layout.pattern = %d %p %c{1}: %m%n%ex{4}\n"
        )
        environment = os.environ | {
            "JAVA_HOME": str(INSTALLED / "lib/jvm"),
            "LC_ALL": "C.UTF-8",
            "SPARK_CONF_DIR": str(self.folder),
            "SPARK_DAEMON_JAVA_OPTS": LIGHT_JAVA + " -Dspark.master.rest.enabled=false",
            "SPARK_DAEMON_MEMORY": self.shape.memory if name == "server" else "256m",
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_LOCAL_DIRS": str(self.folder / "spill"),
            "SPARK_LOCAL_IP": HOST,
            "SPARK_SCALA_VERSION": "2.13",
        }
        if self.shape.token:
            environment["SPARK_CONNECT_AUTHENTICATE_TOKEN"] = self.shape.token
        with (self.folder / f"{name}.log").open("ab") as log:
            child = subprocess.Popen(
                [SPARK_HOME / "bin/spark-class", f"org.apache.spark.{main_class}", *words],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env=environment,
                start_new_session=True,
            )
        self.children.append(child)
        processes = self.running() | {name: child.pid}
        self.record.write_text(json.dumps({k: (v, birth_of(v)) for k, v in processes.items()}))

    def wait_for(self, name: str, is_ready: Callable[[], bool]) -> None:
        end = time.monotonic() + PATIENCE_SECONDS
        while not is_ready():
            if name not in self.running() or time.monotonic() > end:
                raise RuntimeError(f"Spark's {name} did not start. See {self.folder / name}.log.")
            time.sleep(0.2)

    def kill(self, name: str) -> None:
        """Ends one of the processes at once, and a worker's executors with it."""
        process = self.running().get(name)
        if process is None:
            return
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process, signal.SIGKILL)
        while name in self.running():
            time.sleep(0.05)

    def stop(self) -> None:
        for name in self.running():
            self.kill(name)
        for child in self.children:
            child.wait()
        shutil.rmtree(self.folder / "spill", ignore_errors=True)
        self.record.unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["start", "stop"])
    parser.add_argument("folder", type=Path, help="for the logs and the spilled rows")
    parser.add_argument("--port", type=int, default=Shape.port)
    parser.add_argument("--cores", type=int, default=max((os.cpu_count() or 2) // 2, 1))
    parser.add_argument("--memory", default=Shape.memory, help="of the server and of each worker")
    parser.add_argument("--light", action="store_true", help="start sooner and compute slower")
    options = parser.parse_args()
    cluster = LocalCluster(options.folder)
    if options.action == "stop":
        cluster.stop()
        return
    if len(cluster.running()) < 4:
        cluster.stop()
        try:
            cluster.start(Shape(options.port, options.cores, options.memory, options.light))
        except RuntimeError as error:
            sys.exit(str(error))
    print(f"The cluster is at sc://{HOST}:{options.port}.")


if __name__ == "__main__":
    main()

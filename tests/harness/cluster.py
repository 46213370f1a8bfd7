"""A Kafka cluster of one's own, run by ops/kafka."""

import os
import shutil
import signal
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from harness.kafka import Kafka
from harness.programs import DEPS, ROOT, run


class Cluster(Kafka):
    """Nodes are numbered from 1, which is also their broker id. With no node given, all are meant.

    `listeners` are further ones, such as "SECURE:SASL_SSL". The helpers inherited from Kafka always
    use the plain listener.
    """

    def __init__(
        self,
        folder: Path,
        brokers: int = 1,
        properties: Mapping[str, object] | None = None,
        listeners: Iterable[str] = (),
        jvm: str | None = None,
    ) -> None:
        self.folder = folder
        self._jvm = [f"--jvm={jvm}"] if jvm else []
        options = [f"--brokers={brokers}", *self._jvm]
        options += [f"--property={name}={value}" for name, value in (properties or {}).items()]
        options += [f"--listener={listener}" for listener in listeners]
        super().__init__(self._command("start", *options))

    def listener(self, name: str) -> str:
        return self._command("address", name)

    def start(self, node: int | None = None) -> None:
        self._command("start", *self._jvm, node=node)

    def stop(self, node: int | None = None) -> None:
        self._command("stop", node=node)

    def kill(self, node: int | None = None) -> None:
        self._command("stop", "--kill", node=node)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Meanwhile the brokers keep their connections, and answer nothing."""
        with ExitStack() as thaw:
            for pid in self._pids():
                os.kill(pid, signal.SIGSTOP)
                thaw.callback(os.kill, pid, signal.SIGCONT)
            yield

    def wait_for_commits_under_way(self) -> None:
        """A transaction that ends now has its markers written after theirs."""
        producer = self.producer({"transactional.id": "last"})
        producer.begin_transaction()
        topic = self.topic("last")
        self.produce(topic, [("key", "value")], producer)
        producer.commit_transaction()
        self.consume(topic, 1)

    def replace(self) -> None:
        """Put a new, empty cluster at the same address."""
        self.__dict__.pop("admin", None)
        self._command("start", "--replace", *self._jvm)

    def give_way(self) -> None:
        """From now on the brokers run only on cores that nobody else wants."""
        for pid in self._pids():
            # Where each session is scheduled as a group, a thread's policy counts only within it.
            with suppress(FileNotFoundError):
                Path(f"/proc/{pid}/autogroup").write_text("19")
            for thread in Path(f"/proc/{pid}/task").iterdir():
                with suppress(ProcessLookupError):
                    os.sched_setscheduler(int(thread.name), os.SCHED_IDLE, os.sched_param(0))

    def set_quota(self, client_id: str, quota: str) -> None:
        """Such as "producer_byte_rate=1000"."""
        run(
            shutil.which("java") or "java",
            *("-cp", f"{DEPS}/kafka/*", "org.apache.kafka.tools.ConfigCommand"),
            *("--bootstrap-server", self.address, "--alter", "--add-config", quota),
            *("--entity-type", "clients", "--entity-name", client_id),
        )

    def close(self) -> None:
        """Kill the brokers and delete their data. Their logs stay."""
        self.__dict__.pop("admin", None)
        self.kill()
        for data in self.folder.glob("node-*"):
            if data.is_dir():
                shutil.rmtree(data)

    def _pids(self) -> list[int]:
        return [int(file.read_text()) for file in self.folder.glob("node-*.pid")]

    def _command(self, name: str, *options: str, node: int | None = None) -> str:
        scope = [f"--node={node}"] if node else []
        done = run(ROOT / "ops/kafka", name, self.folder, *scope, *options, timeout=600)
        return str(done.stdout).strip()

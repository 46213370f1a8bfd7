"""TLS, SASL and ACLs against a real broker, for `run` and for `check --connect`."""

import time
from contextlib import closing

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from harness import Cluster, wait_until
from harness.certificates import make_certificate
from harness.gate import Gate
from harness.kafka import unique
from harness.relay import Relay

pytestmark = [pytest.mark.rdkafka, pytest.mark.xdist_group("security")]

PASSWORD = "correct-horse"
USERS = [f"user{number}" for number in range(30)]
LOGIN = "org.apache.kafka.common.security"


class SecureCluster(Cluster):
    """Its plain listener may do anything. Each login is a user that may do nothing yet."""

    def __init__(self, folder):
        self.certificate = make_certificate(folder, "broker")
        self.users = iter(USERS)
        passwords = " ".join(f'user_{user}="{PASSWORD}"' for user in USERS)
        properties = {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": folder / "broker.pem",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
            "listener.name.secure.plain.sasl.jaas.config": (
                f"{LOGIN}.plain.PlainLoginModule required {passwords};"
            ),
            "listener.name.secure.scram-sha-512.sasl.jaas.config": (
                f"{LOGIN}.scram.ScramLoginModule required;"
            ),
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
        }
        super().__init__(folder, properties=properties, listeners=["TLS:SSL", "SECURE:SASL_SSL"])

    def login(self, mechanism="PLAIN"):
        user = next(self.users)
        scram = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
        change = UserScramCredentialUpsertion(user, scram, PASSWORD.encode())
        self.admin.alter_user_scram_credentials([change])[user].result()
        return {
            "bootstrap.servers": self.listener("SECURE"),
            "security.protocol": "sasl_ssl",
            "ssl.ca.location": self.certificate,
            "sasl.mechanism": mechanism,
            "sasl.username": user,
            "sasl.password": PASSWORD,
        }

    def allow(self, login, grants):
        bindings = [
            AclBinding(
                ResourceType[kind],
                name,
                ResourcePatternType.PREFIXED,
                f"User:{login['sasl.username']}",
                "*",
                AclOperation[operation],
                AclPermissionType.ALLOW,
            )
            for operation, kind, name in grants
        ]
        for done in self.admin.create_acls(bindings).values():
            done.result()


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    with closing(SecureCluster(tmp_path_factory.mktemp("secure"))) as cluster:
        yield cluster


def least_grants(relay):
    """All that docs/guarantees.md says an exactly-once stream and its table need."""
    return {
        "table": ("READ", "TOPIC", relay.topic),
        "marker": ("READ", "GROUP", "ktabled-identity"),
        "source": ("READ", "TOPIC", relay.source),
        "group": ("READ", "GROUP", relay.group),
        "sink": ("WRITE", "TOPIC", relay.sink),
        "dead letters": ("WRITE", "TOPIC", relay.dead),
        "transactions": ("WRITE", "TRANSACTIONAL_ID", relay.group),
    }


def wait_for_reason(server, *words):
    def reasons():
        status = server.call("status")
        return " | ".join(
            part["reason"] for kind in ["tables", "streams"] for part in status[kind].values()
        )

    wait_until(lambda: all(word in reasons() for word in words), lambda: f"{words} in {reasons()}")
    wait_until(lambda: all(word in server.log for word in words), f"{words} in the log")


def check_fails_with(server, *words):
    report = server.ktabled("check", "--connect", status=1).stdout
    assert any(all(word in line for word in ["FAILED", *words]) for line in report.splitlines()), (
        report
    )


@pytest.mark.parametrize("mechanism", ["TLS alone", "PLAIN", "SCRAM-SHA-512"])
def test_the_job_runs_with_the_least_rights(secure, new_server, mechanism):
    relay = Relay(secure, new_server, guarantee="exactly_once")
    login = secure.login(mechanism)
    secure.allow(login, least_grants(relay).values())
    if mechanism == "TLS alone":
        login = {"bootstrap.servers": secure.listener("TLS"), "security.protocol": "ssl"}
        login["ssl.ca.location"] = secure.certificate
    server = relay.server(kafka=login).start()
    if mechanism.startswith("SCRAM") and server.has_librdkafka_before(2, 6, 1):
        wait_for_reason(server, "cannot log in to Kafka 4 with SCRAM")
        return
    relay.send(30_000)
    relay.assert_arrived()
    report = server.ktabled("check", "--connect").stdout
    assert ("24 hours" in report) == (mechanism != "TLS alone")
    assert server.stream("relay")["state"] == "running"
    assert PASSWORD not in server.log + report


def test_a_wrong_password_is_named(secure, new_server):
    login = secure.login() | {"sasl.password": "wrong-horse"}
    server = Relay(secure, new_server).server(kafka=login).start()
    wait_for_reason(server, "Invalid username or password")
    check_fails_with(server, "Invalid username or password")
    assert "horse" not in server.log


def test_an_untrusted_certificate_is_named(secure, new_server, tmp_path):
    login = secure.login() | {"ssl.ca.location": make_certificate(tmp_path, "stranger")}
    server = Relay(secure, new_server).server(kafka=login).start()
    wait_for_reason(server, "certificate verify failed")
    check_fails_with(server, "certificate verify failed")


@pytest.mark.parametrize("missing", ["table", "marker", "source", "group", "sink", "transactions"])
def test_a_missing_acl_is_named_and_granting_it_is_enough(secure, new_server, missing):
    relay = Relay(secure, new_server, guarantee="exactly_once")
    login, grants = secure.login(), least_grants(relay)
    withheld = grants.pop(missing)
    # Being allowed to see a topic makes the refusal come late, at the first fetch or write.
    secure.allow(login, [*grants.values(), ("DESCRIBE", "TOPIC", withheld[2])])
    relay.send(100)
    server = relay.server(kafka=login).start()
    if missing != "marker" or server.has_librdkafka_before(2, 3):
        wait_for_reason(server, withheld[2], "uthorization failed")
        if missing != "sink" or not server.has_librdkafka_before(2, 3):
            check_fails_with(server, withheld[2], "uthorization failed")
        secure.allow(login, [withheld])
    relay.assert_arrived()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_stream_whose_sessions_keep_failing_can_be_moved(secure, new_server, threads):
    relay = Relay(secure, new_server, threads=threads)
    login, grants = secure.login(), least_grants(relay)
    withheld = grants.pop("sink")
    secure.allow(login, [*grants.values(), ("DESCRIBE", "TOPIC", relay.sink)])
    server = relay.server(kafka=login).start()
    for _ in range(3):
        relay.send(100)
        wait_for_reason(server, relay.sink, "uthorization failed")
        server.ktable("seek", "relay", "end")
        assert sum(relay.committed()) == relay.sent
    secure.allow(login, [withheld])
    passing = {n for n in relay.send(100) if n % 10 > 1}
    relay.wait_committed()
    assert {out.json["n"] for out in secure.consume(relay.sink)} == passing


def test_tombstone_retention_stands_in_for_settings_that_may_not_be_read(secure, new_server):
    login = secure.login()
    gate = Gate(secure, new_server, topic={}, kafka=login)
    secure.allow(login, [("READ", "TOPIC", gate.topic), ("READ", "GROUP", "ktabled-identity")])
    gate.block(["first"])
    server = gate.server.start().wait_ready()
    for table, rebuilds in [({}, 0), ({"tombstone_retention": "1s"}, 1)]:
        server.stop()
        stopped_at = time.monotonic()
        gate.block([unique("key")])
        wait_until(lambda at=stopped_at: time.monotonic() - at > 1)
        server.configure(gate.config(table))
        server.start().wait_table("list", state="ready", rebuilds=rebuilds)


def test_check_connect_names_missing_and_uncompacted_topics(kafka, new_server):
    gate = Gate(kafka, new_server, topic={})
    assert (
        f"topic {gate.topic} is not compacted" in gate.server.ktabled("check", "--connect").stdout
    )
    kafka.delete_topic(gate.sink)
    check_fails_with(gate.server, f"topic {gate.sink} does not exist")
    assert not gate.server.state_dir.exists()
    assert kafka.partitions(gate.sink) == []

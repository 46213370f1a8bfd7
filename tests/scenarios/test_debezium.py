"""examples/debezium.ini, behind the real Debezium and PostgreSQL."""

from contextlib import closing

import pytest

from harness import wait_until
from harness.debezium import Debezium, Postgres
from harness.example import Example
from harness.kafka import unique


@pytest.mark.slow
def test_the_table_follows_the_database(kafka, new_server, tmp_path, cleanup):
    database = cleanup.enter_context(closing(Postgres(tmp_path / "postgres")))
    database.execute("""
        create table customers (id bigint primary key, email text, opted_out boolean not null);
        insert into customers select n, n || '@example.com', false from generate_series(1, 20) n;
    """)
    prefix = unique("shop")
    topic = kafka.create_topic(f"{prefix}.public.customers", 3)
    cleanup.enter_context(closing(Debezium(tmp_path / "debezium", kafka.address, database, prefix)))
    example = Example(kafka, "debezium", topics={"shop.public.customers": topic})
    server = new_server(example.config).start()
    server.wait_table("customers", timeout=180, state="ready", rows=20)

    database.execute("""
        insert into customers values (9007199254740993, 'zoë@example.com', false), (21, null, true);
        update customers set opted_out = true where id % 2 = 0;
        update customers set id = id + 100 where id <= 5;
        delete from customers where id between 10 and 15;
    """)
    expected = {str(row["id"]): row for row in database.rows("select * from customers")}
    keys = [*map(str, range(200)), "9007199254740993"]

    def table():
        rows = server.call("mget", "customers", keys, {"fresh": True})
        return {key: row for key, row in zip(keys, rows, strict=True) if row}

    wait_until(lambda: table() == expected, lambda: f"{table()} to be {expected}")
    server.wait_table("customers", rows=len(expected), bad_rows=0)

    kafka.produce(example.topics["mail"], [("m", {"customer_id": n}) for n in (102, 103, 10)])
    assert [output.json for output in kafka.consume(example.topics["mail-allowed"], 2)] == [
        {"customer_id": 103, "email": "3@example.com"},
        {"customer_id": 10, "email": None},
    ]

    database.execute("truncate customers")
    assert "Debezium truncate event" in server.wait_table("customers", state="failed")["reason"]

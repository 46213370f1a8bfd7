"""Stream jobs, beside their Kafka Streams twins. To add a workload, add a line."""

from bench.data import Shape
from bench.streams.avro import Avro, AvroWorkload
from bench.streams.jobs import SelectStar, TwoJoins
from bench.streams.workload import StreamWorkload as Stream

WORKLOADS = [
    Stream("main", "the blacklist job on 1M rows", Shape(messages=4_000_000), in_full=True),
    Stream("10m-rows", "10M rows", Shape(rows=10_000_000, messages=4_000_000), in_full=True),
    Stream("1k-rows", "1,000 rows", Shape(rows=1_000, messages=6_000_000)),
    Stream("1-partition", "1 partition", Shape(partitions=1)),
    Stream("64-partitions", "64 partitions", Shape(partitions=64)),
    Stream("100b-messages", "100-byte messages", Shape(message_bytes=100)),
    Stream("10kb-messages", "10 KB messages", Shape(message_bytes=10_000, messages=200_000)),
    Stream("100kb-messages", "100 KB messages", Shape(message_bytes=100_000, messages=20_000)),
    Stream(
        "long-lists",
        "500 rows of 10,000 hashes",
        Shape(rows=500, list_length=10_000, messages=100_000),
    ),
    Stream("nearly-all-miss", "1 key in 100 listed", Shape(hit_rate=0.01)),
    Stream("all-hit", "every key listed", Shape(hit_rate=1)),
    Stream("lz4", "lz4 input topics", Shape(compression="lz4")),
    Stream("zstd", "zstd input topics", Shape(compression="zstd")),
    Stream("updated-table", "5,000 rows a second rewritten meanwhile", updates_per_second=5_000),
    Stream("exactly-once", "exactly-once", exactly_once=True),
    Stream("two-threads", "two threads", threads=2),
    Stream("distro-librdkafka", "the distribution's librdkafka", distro_rdkafka=True),
    Stream("select-star", "every input field in the output", job=SelectStar()),
    Stream("two-joins", "a second table, joined on a field of the first", job=TwoJoins()),
    AvroWorkload("avro", "rows and messages in Avro", job=Avro()),
]

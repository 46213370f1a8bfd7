package peer;

import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.Stores;

/**
 * Connects a job to its topics. Beside the Kafka Streams settings, the properties hold peer.job,
 * peer.from, peer.to, peer.table.NAME for each table's topic, and peer.store (rocksdb or memory).
 */
final class Wiring {
    private final StreamsBuilder builder = new StreamsBuilder();
    private final Properties properties;

    Wiring(Properties properties) {
        this.properties = properties;
    }

    String property(String name) {
        return properties.getProperty("peer." + name);
    }

    <V> GlobalKTable<String, V> table(String name, Serde<V> rows) {
        String topic = property("table." + name);
        Consumed<String, V> consumed = Consumed.with(Serdes.String(), rows);
        if (!property("store").equals("memory")) {
            return builder.globalTable(topic, consumed, Materialized.as(name));
        }
        return builder.globalTable(topic, consumed,
                Materialized.<String, V>as(Stores.inMemoryKeyValueStore(name)).withCachingDisabled());
    }

    <V> KStream<String, V> source(Serde<V> messages) {
        return builder.stream(property("from"), Consumed.with(Serdes.String(), messages));
    }

    <V> void sink(KStream<String, V> stream, Serde<V> outputs) {
        stream.to(property("to"), Produced.with(Serdes.String(), outputs));
    }

    Topology topology() {
        return builder.build();
    }
}

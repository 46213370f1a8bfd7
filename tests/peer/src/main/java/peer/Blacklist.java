package peer;

import static org.apache.commons.codec.digest.DigestUtils.sha1Hex;

import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;

/** The steps that all the jobs share. */
final class Blacklist {
    private Blacklist() {}

    static final class Row {
        public String hashes;
        public String region;

        boolean lists(String hash) {
            return Arrays.asList(hashes.split(",")).contains(hash);
        }
    }

    /** A message and its key's row, or null. */
    record Joined<M>(M message, Row row) {}

    /** Leaves out each message whose hash is in its key's list. */
    static <M> KStream<String, Joined<M>> screen(
            Wiring wiring, KStream<String, M> messages, Function<M, String> hash) {
        return screen(wiring, messages, hash, Json.serde(Row.class));
    }

    static <M> KStream<String, Joined<M>> screen(
            Wiring wiring, KStream<String, M> messages, Function<M, String> hash, Serde<Row> rows) {
        return messages
                .leftJoin(wiring.table("blacklist", rows), (key, _) -> key, Joined<M>::new)
                .filterNot((_, joined) -> joined.row != null && joined.row.lists(hash.apply(joined.message)));
    }

    /** Replaces the key by its SHA-1, and the value by a function of it and the timestamp. */
    static <I, O> KStream<String, O> reshape(KStream<String, I> stream, BiFunction<I, Long, O> shape) {
        return stream.process(() -> new ContextualProcessor<String, I, String, O>() {
            @Override
            public void process(Record<String, I> input) {
                O output = shape.apply(input.value(), input.timestamp());
                context().forward(new Record<>(sha1Hex(input.key()), output, input.timestamp(), input.headers()));
            }
        });
    }
}

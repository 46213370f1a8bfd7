package peer;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.KStream;
import tools.jackson.databind.node.ObjectNode;

/** The blacklist job with `select = *, kafka.timestamp as seen_at`. */
final class SelectStarJob {
    private SelectStarJob() {}

    static void define(Wiring wiring) {
        Serde<ObjectNode> objects = Json.serde(ObjectNode.class);
        KStream<String, ObjectNode> paid = wiring.source(objects)
                .filter((_, message) -> message != null && message.path("amount").asDouble() > 0);
        KStream<String, ObjectNode> outputs = Blacklist.reshape(
                Blacklist.screen(wiring, paid, message -> message.get("hash").asString()),
                (joined, timestamp) -> joined.message().put("seen_at", timestamp));
        wiring.sink(outputs, objects);
    }
}

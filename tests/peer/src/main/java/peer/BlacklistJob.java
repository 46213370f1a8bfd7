package peer;

import org.apache.kafka.streams.kstream.KStream;
import tools.jackson.databind.JsonNode;

/** The twin of examples/blacklist.ini. */
final class BlacklistJob {
    private BlacklistJob() {}

    static final class Message {
        public JsonNode id;
        public JsonNode hash;
        public Number amount;
    }

    record Output(JsonNode id, JsonNode hash, Number total, long seen_at) {}

    static KStream<String, Blacklist.Joined<Message>> passing(Wiring wiring) {
        KStream<String, Message> paid = wiring.source(Json.serde(Message.class))
                .filter((_, message) -> message != null && message.amount != null && message.amount.doubleValue() > 0);
        return Blacklist.screen(wiring, paid, message -> message.hash.asString());
    }

    static void define(Wiring wiring) {
        KStream<String, Output> outputs = Blacklist.reshape(passing(wiring), (joined, timestamp) -> {
            Message message = joined.message();
            return new Output(message.id, message.hash, message.amount, timestamp);
        });
        wiring.sink(outputs, Json.serde(Output.class));
    }
}

package peer;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.kafka.streams.kstream.KStream;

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
                .filter((key, message) -> message != null && message.amount != null && message.amount.doubleValue() > 0);
        return Blacklist.screen(wiring, paid, message -> message.hash.asText());
    }

    static void define(Wiring wiring) {
        KStream<String, Output> outputs = Blacklist.reshape(passing(wiring), (joined, timestamp) -> {
            Message message = joined.message();
            return new Output(message.id, message.hash, message.amount, timestamp);
        });
        wiring.sink(outputs, Json.serde(Output.class));
    }
}

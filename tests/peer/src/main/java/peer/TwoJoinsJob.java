package peer;

import org.apache.kafka.streams.kstream.KStream;
import tools.jackson.databind.JsonNode;

/** The blacklist job, enriched from a second table that is joined on a field of the first. */
final class TwoJoinsJob {
    private TwoJoinsJob() {}

    static final class Region {
        public String name;
    }

    record Output(JsonNode id, JsonNode hash, Number total, String region) {}

    static void define(Wiring wiring) {
        KStream<String, Output> enriched = BlacklistJob.passing(wiring).leftJoin(
                wiring.table("regions", Json.serde(Region.class)),
                (_, joined) -> joined.row() == null ? null : joined.row().region,
                (joined, region) -> {
                    BlacklistJob.Message message = joined.message();
                    return new Output(message.id, message.hash, message.amount, region == null ? null : region.name);
                });
        wiring.sink(Blacklist.reshape(enriched, (output, _) -> output), Json.serde(Output.class));
    }
}

package peer;

import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.KStream;

/** The blacklist job, with rows and messages in Avro. */
final class AvroJob {
    private static final int ROW_SCHEMA = 1;
    private static final int MESSAGE_SCHEMA = 2;

    private AvroJob() {}

    record Message(long id, String hash, double amount) {
        Message(GenericRecord record) {
            this((Long) record.get(0), record.get(1).toString(), (Double) record.get(2));
        }
    }

    record Output(long id, String hash, double total, long seen_at) {}

    private static Blacklist.Row row(GenericRecord record) {
        Blacklist.Row row = new Blacklist.Row();
        row.hashes = record.get(0).toString();
        return row;
    }

    static void define(Wiring wiring) {
        Serde<Blacklist.Row> rows =
                new Avro(wiring, ROW_SCHEMA, "hashes").serde(AvroJob::row, (row, record) -> record.put(0, row.hashes));
        Serde<Message> messages = new Avro(wiring, MESSAGE_SCHEMA, "id", "hash", "amount")
                .serde(Message::new, (message, record) -> {
                    throw new UnsupportedOperationException("messages are only read");
                });

        KStream<String, Message> paid =
                wiring.source(messages).filter((_, message) -> message != null && message.amount > 0);
        KStream<String, Output> outputs =
                Blacklist.reshape(Blacklist.screen(wiring, paid, Message::hash, rows), (joined, timestamp) -> {
                    Message message = joined.message();
                    return new Output(message.id, message.hash, message.amount, timestamp);
                });
        wiring.sink(outputs, Json.serde(Output.class));
    }
}

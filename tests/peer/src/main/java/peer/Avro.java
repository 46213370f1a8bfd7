package peer;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/**
 * Apache Avro behind the registry's prefix, at its fastest: the fast reader, a reader's schema of
 * just the fields wanted, reused objects, and the schema at hand as peer.schema.ID.
 */
final class Avro {
    private static final int PREFIX_BYTES = 5;

    private final byte[] prefix;
    private final Schema written;
    private final Schema wanted;
    private final ThreadLocal<Reader> readers = ThreadLocal.withInitial(Reader::new);

    /** A record's fields are then numbered in the order given. */
    Avro(Wiring wiring, int id, String... fields) {
        prefix = ByteBuffer.allocate(PREFIX_BYTES).putInt(1, id).array();
        written = new Schema.Parser().parse(wiring.property("schema." + id));
        wanted = Schema.createRecord(written.getName(), null, null, false, Arrays.stream(fields)
                .map(name -> new Schema.Field(name, written.getField(name).schema()))
                .toList());
    }

    <T> Serde<T> serde(Function<GenericRecord, T> fromRecord, BiConsumer<T, GenericRecord> toRecord) {
        return Serdes.serdeFrom(
                (topic, value) -> value == null ? null : write(value, toRecord),
                (topic, bytes) -> bytes == null ? null : fromRecord.apply(readers.get().read(bytes)));
    }

    private <T> byte[] write(T value, BiConsumer<T, GenericRecord> toRecord) {
        GenericRecord record = new GenericData.Record(written);
        toRecord.accept(value, record);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
        bytes.writeBytes(prefix);
        BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
        return unchecked(() -> {
            new GenericDatumWriter<GenericRecord>(written).write(record, encoder);
            return bytes.toByteArray();
        });
    }

    private interface Conversion<R> {
        R run() throws IOException;
    }

    private static <R> R unchecked(Conversion<R> conversion) {
        try {
            return conversion.run();
        } catch (IOException cause) {
            throw new SerializationException(cause);
        }
    }

    private final class Reader {
        @SuppressWarnings("unchecked")
        private final DatumReader<GenericRecord> datums =
                new GenericData().setFastReaderEnabled(true).createDatumReader(written, wanted);

        private BinaryDecoder decoder;
        private GenericRecord record;

        GenericRecord read(byte[] bytes) {
            if (!Arrays.equals(bytes, 0, PREFIX_BYTES, prefix, 0, PREFIX_BYTES)) {
                throw new SerializationException("unknown schema id");
            }
            decoder = DecoderFactory.get().binaryDecoder(bytes, PREFIX_BYTES, bytes.length - PREFIX_BYTES, decoder);
            record = unchecked(() -> datums.read(record, decoder));
            return record;
        }
    }
}

package peer;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.IOException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/** Jackson serdes. Binding to a class skips the fields it lacks, which beats building a tree. */
final class Json {
    private static final ObjectMapper MAPPER =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private Json() {}

    static <T> Serde<T> serde(Class<T> type) {
        ObjectReader reader = MAPPER.readerFor(type);
        ObjectWriter writer = MAPPER.writerFor(type);
        return Serdes.serdeFrom(
                (topic, value) -> value == null ? null : unchecked(() -> writer.writeValueAsBytes(value)),
                (topic, bytes) -> bytes == null ? null : unchecked(() -> reader.<T>readValue(bytes)));
    }

    interface Conversion<R> {
        R run() throws IOException;
    }

    static <R> R unchecked(Conversion<R> conversion) {
        try {
            return conversion.run();
        } catch (IOException cause) {
            throw new SerializationException(cause);
        }
    }
}

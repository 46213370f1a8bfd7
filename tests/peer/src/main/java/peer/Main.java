package peer;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.streams.KafkaStreams;

/** Runs one job until SIGTERM. The only argument is a properties file; see {@link Wiring}. */
public final class Main {
    private static final Map<String, Consumer<Wiring>> JOBS = Map.of(
            "avro", AvroJob::define,
            "blacklist", BlacklistJob::define,
            "select-star", SelectStarJob::define,
            "two-joins", TwoJoinsJob::define);

    private Main() {}

    public static void main(String[] arguments) throws IOException {
        Properties properties = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of(arguments[0]))) {
            properties.load(file);
        }
        Wiring wiring = new Wiring(properties);
        JOBS.get(wiring.property("job")).accept(wiring);

        KafkaStreams streams = new KafkaStreams(wiring.topology(), properties);
        streams.setStateListener((state, previous) -> System.err.println("state: " + state));
        // Without leaving the group, a restart would wait for the old member's session to end.
        CloseOptions leave = CloseOptions.groupMembershipOperation(GroupMembershipOperation.LEAVE_GROUP);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> streams.close(leave)));
        streams.start();
    }
}

package weir.peers;

import java.time.Duration;
import java.util.Properties;

/** What bench/run passes as system properties, and the Kafka settings that all peers share. */
public final class Settings {
  public static final String BROKERS = System.getenv("KAFKA_BOOTSTRAP_SERVERS");
  public static final String GROUP = System.getProperty("group");
  public static final String STATE_DIR = System.getProperty("state-dir");
  public static final boolean ROCKSDB = Boolean.getBoolean("rocksdb");
  public static final Duration COMMIT_INTERVAL = Duration.ofMillis(Long.getLong("commit-ms"));
  public static final int THREADS = Runtime.getRuntime().availableProcessors();

  private Settings() {}

  public static Properties producer() {
    Properties properties = new Properties();
    properties.put("batch.size", "262144");
    properties.put("linger.ms", "50");
    properties.put("transaction.timeout.ms", "600000");
    return properties;
  }

  public static Properties consumer() {
    Properties properties = new Properties();
    properties.put("isolation.level", "read_committed");
    properties.put("max.poll.records", "2000");
    return properties;
  }
}

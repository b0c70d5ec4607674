package weir.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Properties;
import java.util.UUID;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Branched;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** config/jobs/click-to-product.yaml on Kafka Streams. It never deletes expired keys. */
public final class StreamsClicks {
  private static final String STORE = "seen";

  private record Parsed(Click click, byte[] json) {}

  /** Mapped before the repartition topic, so that nothing is parsed twice. */
  private record Routed(String topic, byte[] json) {
    static Routed of(Click click) {
      return new Routed(click.productTopic, click.toProduct());
    }

    byte[] pack() {
      byte[] name = topic.getBytes(UTF_8);
      return ByteBuffer.allocate(1 + name.length + json.length)
          .put((byte) name.length)
          .put(name)
          .put(json)
          .array();
    }

    static Routed unpack(byte[] packed) {
      int length = Byte.toUnsignedInt(packed[0]);
      byte[] json = new byte[packed.length - 1 - length];
      ByteBuffer.wrap(packed).get(1 + length, json);
      return new Routed(new String(packed, 1, length, UTF_8), json);
    }
  }

  private static final Serde<Routed> PACKED =
      Serdes.serdeFrom((topic, routed) -> routed.pack(), (topic, bytes) -> Routed.unpack(bytes));
  private static final Serde<Routed> JSON_ONLY =
      Serdes.serdeFrom((topic, routed) -> routed.json, (topic, json) -> new Routed(topic, json));

  private StreamsClicks() {}

  public static void main(String[] arguments) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
            Settings.ROCKSDB
                ? Stores.persistentKeyValueStore(STORE)
                : Stores.inMemoryKeyValueStore(STORE),
            Serdes.Bytes(),
            Serdes.Long()));
    builder.stream(Click.INPUT, Consumed.with(Serdes.Bytes(), Serdes.ByteArray()))
        .mapValues(json -> new Parsed(Click.parse(json), json))
        .split()
        .branch(
            (key, parsed) -> parsed.click.fromApp(), Branched.withConsumer(StreamsClicks::dedup))
        .branch(
            (key, parsed) -> parsed.click.fromWeb(),
            Branched.withConsumer(web -> write(web.mapValues(parsed -> Routed.of(parsed.click)))))
        .defaultBranch(
            Branched.withConsumer(
                rest ->
                    write(
                        rest.mapValues(
                            parsed -> new Routed(Click.UNKNOWN_PLATFORM, parsed.json)))));
    new KafkaStreams(builder.build(), properties()).start();
  }

  private static void dedup(KStream<Bytes, Parsed> app) {
    write(
        app.map((key, parsed) -> KeyValue.pair(keyOf(parsed.click), Routed.of(parsed.click)))
            .repartition(Repartitioned.with(Serdes.Bytes(), PACKED))
            .processValues(FirstSeen::new, STORE)
            .selectKey((key, routed) -> null));
  }

  private static void write(KStream<Bytes, Routed> stream) {
    stream.to((key, routed, context) -> routed.topic, Produced.with(Serdes.Bytes(), JSON_ONLY));
  }

  private static Bytes keyOf(Click click) {
    UUID user = UUID.fromString(click.userId);
    // The time comes first, so that both stores see nearly sorted keys.
    return Bytes.wrap(
        ByteBuffer.allocate(3 * Long.BYTES)
            .putLong(click.timestamp)
            .putLong(user.getMostSignificantBits())
            .putLong(user.getLeastSignificantBits())
            .array());
  }

  private static Properties properties() {
    Properties properties = new Properties();
    properties.putAll(Settings.producer());
    properties.put("max.poll.records", Settings.consumer().get("max.poll.records"));
    properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, Settings.BROKERS);
    properties.put(StreamsConfig.APPLICATION_ID_CONFIG, Settings.GROUP);
    properties.put(StreamsConfig.STATE_DIR_CONFIG, Settings.STATE_DIR);
    properties.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    properties.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, Settings.COMMIT_INTERVAL.toMillis());
    properties.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, Settings.THREADS);
    return properties;
  }

  private static final class FirstSeen extends ContextualFixedKeyProcessor<Bytes, Routed, Routed> {
    private KeyValueStore<Bytes, Long> seen;

    @Override
    public void init(FixedKeyProcessorContext<Bytes, Routed> context) {
      super.init(context);
      seen = context.getStateStore(STORE);
    }

    @Override
    public void process(FixedKeyRecord<Bytes, Routed> record) {
      long now = context().currentSystemTimeMs();
      Long first = seen.get(record.key());
      if (first == null || now - first >= Click.TTL.toMillis()) {
        seen.put(record.key(), now);
        context().forward(record);
      }
    }
  }
}

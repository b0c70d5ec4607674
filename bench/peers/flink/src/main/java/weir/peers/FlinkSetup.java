package weir.peers;

import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A local Flink cluster with exactly-once Kafka sources and sinks. */
final class FlinkSetup {
  private FlinkSetup() {}

  static StreamExecutionEnvironment environment() {
    Configuration config = new Configuration();
    config.setString("pipeline.object-reuse", "true");
    config.setString("pipeline.generic-types", "false");
    config.setString("restart-strategy.type", "none");
    config.setString("rest.bind-address", "127.0.0.1");
    config.setString("io.tmp.dirs", Settings.STATE_DIR);
    config.setString("execution.checkpointing.dir", "file://" + Settings.STATE_DIR);
    config.setString("execution.checkpointing.incremental", "true");
    config.setString("state.backend.type", Settings.ROCKSDB ? "rocksdb" : "hashmap");
    config.setString("state.backend.rocksdb.use-bloom-filter", "true");
    config.setString("state.backend.rocksdb.timer-service.factory", "heap");
    config.setString("taskmanager.memory.managed.size", "1g");
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.createLocalEnvironment(Settings.THREADS, config);
    environment.enableCheckpointing(Settings.COMMIT_INTERVAL.toMillis());
    return environment;
  }

  static DataStream<byte[]> read(StreamExecutionEnvironment environment, String topic) {
    KafkaSource<byte[]> source =
        KafkaSource.<byte[]>builder()
            .setBootstrapServers(Settings.BROKERS)
            .setGroupId(Settings.GROUP)
            .setTopics(topic)
            .setStartingOffsets(OffsetsInitializer.earliest())
            .setProperties(Settings.consumer())
            .setValueOnlyDeserializer(new Bytes())
            .build();
    return environment.fromSource(source, WatermarkStrategy.noWatermarks(), topic);
  }

  static <T> KafkaSink<T> sink(String name, KafkaRecordSerializationSchema<T> schema) {
    return KafkaSink.<T>builder()
        .setBootstrapServers(Settings.BROKERS)
        .setKafkaProducerConfig(Settings.producer())
        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
        .setTransactionalIdPrefix(Settings.GROUP + "-" + name)
        .setRecordSerializer(schema)
        .build();
  }

  private static final class Bytes extends AbstractDeserializationSchema<byte[]> {
    @Override
    public byte[] deserialize(byte[] message) {
      return message;
    }
  }
}

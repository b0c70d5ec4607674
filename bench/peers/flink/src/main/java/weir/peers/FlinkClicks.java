package weir.peers;

import java.util.UUID;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.apache.kafka.clients.producer.ProducerRecord;

/** config/jobs/click-to-product.yaml on Flink. */
public final class FlinkClicks {
  private static final OutputTag<Click> WEB = new OutputTag<>("web") {};
  private static final OutputTag<byte[]> UNKNOWN = new OutputTag<>("unknown") {};

  private FlinkClicks() {}

  public static void main(String[] arguments) throws Exception {
    StreamExecutionEnvironment environment = FlinkSetup.environment();
    SingleOutputStreamOperator<Click> app =
        FlinkSetup.read(environment, Click.INPUT).process(new Split());

    // A union would break the chain to the sink, so each branch has its own.
    writeProducts(
        "app",
        app.keyBy(FlinkClicks::keyOf, Types.TUPLE(Types.LONG, Types.LONG, Types.LONG))
            .filter(new FirstSeen()));
    writeProducts("web", app.getSideOutput(WEB));
    app.getSideOutput(UNKNOWN)
        .sinkTo(
            FlinkSetup.<byte[]>sink(
                "unknown",
                (json, context, time) ->
                    new ProducerRecord<>(Click.UNKNOWN_PLATFORM, null, time, null, json)));
    environment.execute();
  }

  private static Tuple3<Long, Long, Long> keyOf(Click click) {
    UUID user = UUID.fromString(click.userId);
    return Tuple3.of(
        user.getMostSignificantBits(), user.getLeastSignificantBits(), click.timestamp);
  }

  private static void writeProducts(String name, DataStream<Click> clicks) {
    clicks.sinkTo(
        FlinkSetup.<Click>sink(
            name,
            (click, context, time) ->
                new ProducerRecord<>(click.productTopic, null, time, null, click.toProduct())));
  }

  private static final class Split extends ProcessFunction<byte[], Click> {
    @Override
    public void processElement(byte[] json, Context context, Collector<Click> app) {
      Click click = Click.parse(json);
      if (click.fromApp()) {
        app.collect(click);
      } else if (click.fromWeb()) {
        context.output(WEB, click);
      } else {
        context.output(UNKNOWN, json);
      }
    }
  }

  private static final class FirstSeen extends RichFilterFunction<Click> {
    private transient ValueState<Boolean> seen;

    @Override
    public void open(OpenContext context) {
      ValueStateDescriptor<Boolean> descriptor = new ValueStateDescriptor<>("seen", Types.BOOLEAN);
      // Nothing expires during a run, so scanning for expired keys would be a pure loss.
      descriptor.enableTimeToLive(
          StateTtlConfig.newBuilder(Click.TTL).disableCleanupInBackground().build());
      seen = getRuntimeContext().getState(descriptor);
    }

    @Override
    public boolean filter(Click click) throws Exception {
      if (seen.value() != null) {
        return false;
      }
      seen.update(true);
      return true;
    }
  }
}

package weir.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.producer.ProducerRecord;

/** config/jobs/red-green.yaml on Flink. */
public final class FlinkNearest {
  private static final long WAIT_MS = Long.getLong("wait-ms");
  private static final long TTL_MS = 180_000;

  public static final class Event {
    public long id;
    public long timestamp;
    public String session;
  }

  /** All of a key's state in one value, which costs RocksDB one read and one write an event. */
  public static final class Visit {
    public List<Event> reds = new ArrayList<>(1);
    public List<Event> greens = new ArrayList<>(1);
    public long due;
  }

  public static final class Output {
    public String topic;
    public String key;
    public byte[] json;
  }

  private record Result(long greenId, long redId, String session, long timestamp) {}

  private record Pair(Event left, Event right, long diff) {}

  private static final Json<Event> EVENTS = new Json<>(Event.class);
  private static final Json<Result> RESULTS = new Json<>(Result.class);
  private static final Json<Pair> PAIRS = new Json<>(Pair.class);

  private FlinkNearest() {}

  public static void main(String[] arguments) throws Exception {
    StreamExecutionEnvironment environment = FlinkSetup.environment();
    DataStream<Event> reds = FlinkSetup.read(environment, "red").map(FlinkNearest::parseRow);
    DataStream<Event> greens = FlinkSetup.read(environment, "green").map(FlinkNearest::parseJson);
    reds.keyBy(red -> red.session)
        .connect(greens.keyBy(green -> green.session))
        .process(new Nearest())
        .sinkTo(
            FlinkSetup.<Output>sink(
                "pairs",
                (output, context, time) ->
                    new ProducerRecord<>(output.topic, output.key.getBytes(UTF_8), output.json)));
    environment.execute();
  }

  private static Event parseJson(byte[] json) {
    return EVENTS.read(json);
  }

  private static Event parseRow(byte[] row) {
    String[] cells = new String(row, UTF_8).split(",");
    Event event = new Event();
    event.id = Long.parseLong(cells[0]);
    event.timestamp = Long.parseLong(cells[1]);
    event.session = cells[2];
    return event;
  }

  private static Output output(String topic, String key, byte[] json) {
    Output output = new Output();
    output.topic = topic;
    output.key = key;
    output.json = json;
    return output;
  }

  private static final class Nearest extends KeyedCoProcessFunction<String, Event, Event, Output> {
    private transient ValueState<Visit> state;

    @Override
    public void open(OpenContext context) {
      state = getRuntimeContext().getState(new ValueStateDescriptor<>("visit", Visit.class));
    }

    @Override
    public void processElement1(Event red, Context context, Collector<Output> out)
        throws Exception {
      hold(red, true, context);
    }

    @Override
    public void processElement2(Event green, Context context, Collector<Output> out)
        throws Exception {
      hold(green, false, context);
    }

    private void hold(Event event, boolean isRed, Context context) throws Exception {
      Visit visit = state.value();
      if (visit == null) {
        visit = new Visit();
      }
      List<Event> own = isRed ? visit.reds : visit.greens;
      for (Event held : own) {
        if (held.id == event.id && held.timestamp == event.timestamp) {
          return;
        }
      }
      if (own.isEmpty()) {
        boolean hasPartner = visit.due != 0;
        if (hasPartner) {
          context.timerService().deleteProcessingTimeTimer(visit.due);
        }
        visit.due =
            context.timerService().currentProcessingTime() + (hasPartner ? WAIT_MS : TTL_MS);
        context.timerService().registerProcessingTimeTimer(visit.due);
      }
      own.add(event);
      state.update(visit);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Output> out) throws Exception {
      Visit visit = state.value();
      state.clear();
      String key = context.getCurrentKey();
      Pair best = null;
      for (Event red : visit.reds) {
        for (Event green : visit.greens) {
          Pair pair = new Pair(red, green, Math.abs(red.timestamp - green.timestamp));
          Pair other = pair;
          if (best == null || pair.diff < best.diff) {
            other = best;
            best = pair;
          }
          if (other != null) {
            out.collect(output("not-matched-events", key, PAIRS.write(other)));
          }
        }
      }
      if (best == null) {
        for (Event event : visit.reds.isEmpty() ? visit.greens : visit.reds) {
          out.collect(output("unpaired-events", key, EVENTS.write(event)));
        }
        return;
      }
      long earlier = Math.min(best.left.timestamp, best.right.timestamp);
      out.collect(
          output(
              "result", key, RESULTS.write(new Result(best.right.id, best.left.id, key, earlier))));
    }
  }
}

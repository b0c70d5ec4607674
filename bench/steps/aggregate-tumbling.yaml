# Each key has two events in one window. All windows are open at once.
jobs:
  aggregate-tumbling:
    steps:
      sales: {type: source, topic: sales, out-of-order: 1h}
      step:
        type: aggregate
        input: sales
        key: session
        time: timestamp
        size: 1h
        fields: {session: session, start: window.start, sales: count(), total: sum(price)}
      write: {type: sink, input: step, topic: result}

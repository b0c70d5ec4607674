# Each key has two events in the same two windows. All windows are open at once.
jobs:
  aggregate-sliding:
    steps:
      sales: {type: source, topic: sales, out-of-order: 1h}
      step:
        type: aggregate
        input: sales
        key: session
        time: timestamp
        size: 2h
        slide: 1h
        fields: {session: session, start: window.start, sales: count(), total: sum(price)}
      write: {type: sink, input: step, topic: result}

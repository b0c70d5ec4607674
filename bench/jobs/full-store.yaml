# Deduplicates every click. On the event clock, the TTL fixes how many keys are live.
jobs:
  full-store:
    steps:
      clicks:
        type: source
        topic: click-topic
        fields:
          userId: {type: uuid, required: true}
          timestamp: {type: int, required: true}

      first-seen:
        type: dedup
        input: clicks
        key: [userId, timestamp]
        clock: event
        time: timestamp
        ttl: 300000000ms
        discard: out

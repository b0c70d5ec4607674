# A CloudEvent is identified by its source and id. In binary mode both are headers, so events of
# any content type are deduplicated without being parsed.
kafka:
  bootstrap-servers: ${KAFKA_BOOTSTRAP_SERVERS:-localhost:9092}

jobs:
  cloud-events:
    steps:
      events:
        type: source
        topic: cloud-events
        format: raw

      once:
        type: dedup
        input: events
        key: ['kafka.headers["ce_source"]', 'kafka.headers["ce_id"]']
        ttl: 24h

      unique:
        type: sink
        input: once
        topic: unique-events

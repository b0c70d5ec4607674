# SDKs post events in batches, and post a batch again if they miss the answer. Take the batches
# apart, pass each message once, and send it to its tenant's topic.
kafka:
  bootstrap-servers: ${KAFKA_BOOTSTRAP_SERVERS:-localhost:9092}

jobs:
  analytics-batches:
    steps:
      batches:
        type: source
        topic: analytics-batches

      messages:
        type: explode
        input: batches
        each: batch
        meta:
          tenant: tenant
        discard: empty

      once:
        type: dedup
        input: messages
        key: [meta.tenant, messageId]
        ttl: 7d

      anonymous:
        type: map
        input: once
        drop: [email, context.ip]
        fields:
          emailHash: sha256(email.trim().lowerAscii())

      by-tenant:
        type: sink
        input: anonymous
        topic-from: '"events-" + meta.tenant'
        allow: events-*
        key: userId

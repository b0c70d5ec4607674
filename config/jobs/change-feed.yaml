# Debezium reports every write to a table, and every row again at each snapshot. Keep a compacted
# topic of customers that changes only when a column that matters does.
kafka:
  bootstrap-servers: ${KAFKA_BOOTSTRAP_SERVERS:-localhost:9092}

jobs:
  change-feed:
    steps:
      # As the JSON converter writes them with schemas.enable=false.
      changes:
        type: source
        topic: shop.public.customers
        tombstones: forward

      # A tombstone follows each delete, and says the same.
      rows:
        type: filter
        input: changes
        where: kafka.tombstone || op in ["c", "r", "u"]

      customer:
        type: map
        input: rows
        fields: [after.id, after.name, after.plan]

      changed:
        type: dedup
        input: customer
        key: kafka.key
        compare: event
        ttl: 30d

      customers:
        type: sink
        input: changed
        topic: customers

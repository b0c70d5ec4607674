# Run it with weir-missing-stop, which knows the step type "missing-stop".
kafka:
  bootstrap-servers: ${KAFKA_BOOTSTRAP_SERVERS:-localhost:9092}

jobs:
  missing-stop:
    steps:
      triggers:
        type: source
        topic: triggers
        fields:
          action: {type: enum, values: [START, STOP], required: true}

      watch:
        type: missing-stop
        input: triggers
        key: [userId, triggerName]
        action: action
        within: 10m

      alerts:
        type: sink
        input: watch
        topic: alerts

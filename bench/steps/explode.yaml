# Each envelope holds ten events.
jobs:
  explode:
    steps:
      envelopes: {type: source, topic: envelopes}
      step: {type: explode, input: envelopes, each: batch, meta: {tenant: tenant}}
      write: {type: sink, input: step, topic: result}

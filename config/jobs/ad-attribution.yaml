# Credit each click to the user's latest impression of that ad in the ten minutes before. Look up
# the ad's campaign, and count each campaign's clicks and cost by the minute.
kafka:
  bootstrap-servers: ${KAFKA_BOOTSTRAP_SERVERS:-localhost:9092}

jobs:
  ad-attribution:
    steps:
      impressions:
        type: source
        topic: impressions

      clicks:
        type: source
        topic: clicks

      # A compacted topic, keyed by the ad's id.
      ads:
        type: source
        topic: ads

      attributed:
        type: join
        kind: interval
        left: clicks
        right: impressions
        key: [user, ad]
        time: time
        before: 10m
        after: 0
        pick: latest
        discard: unpaired

      charge:
        type: map
        input: attributed
        fields: [left.ad, left.time, right.price]

      with-ad:
        type: join
        kind: table
        left: charge
        right: ads
        left-key: ad
        right-key: kafka.key

      per-minute:
        type: aggregate
        input: with-ad
        key: right.campaign
        time: left.time
        size: 1m
        fields:
          campaign: right.campaign
          minute: formatTime(window.start, "%Y-%m-%d %H:%M")
          clicks: count()
          cost: sum(left.price)

      report:
        type: sink
        input: per-minute
        topic: campaign-minutes

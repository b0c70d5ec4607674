# Example alerts for Prometheus. Name this file under rule_files, and fit the limits to your jobs.
groups:
  - name: weir
    rules:
      - alert: WeirNodeDown
        expr: up{job="weir"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: WeirJobNotRunning
        expr: min by (job_name) (weir_running) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} is restoring, or cannot reach Kafka or a shard. See weir top."

      - alert: WeirLagGrowing
        expr: |
          sum by (job_name) (max by (job_name, topic, partition) (weir_lag_offsets)) > 100000
          and sum by (job_name) (max by (job_name, topic, partition) (deriv(weir_lag_offsets[10m]))) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} is {{ $value | humanize }} offsets behind, and losing ground."

      - alert: WeirDeadLetters
        expr: |
          sum by (job_name, step) (rate(weir_events_out_total{port="dead-letter"}[5m]))
          / sum by (job_name, step) (rate(weir_events_in_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.step }} of {{ $labels.job_name }} turns {{ $value | humanizePercentage }} of its events into dead letters."

      - alert: WeirSlowCommits
        expr: histogram_quantile(0.99, sum by (job_name, le) (rate(weir_commit_duration_seconds_bucket[5m]))) > 2.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Commits of {{ $labels.job_name }} take up to {{ $value | humanizeDuration }}."

      - alert: WeirRestoringOften
        expr: max by (job_name) (increase(weir_restores_total[30m])) > 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} keeps rebalancing or retrying. See the nodes' logs."

# For `promtool test rules`: all is well for 20 minutes, and then everything goes wrong at once.
rule_files:
  - ../../../tools/packaging/prometheus/alerts.yml

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="rollcall"}', values: 1+0x20 0+0x30 }
      - { series: 'rollcall_component_state{component="log",state="healthy"}', values: 1+0x20 0+0x30 }
      - { series: 'rollcall_component_state{component="log",state="unavailable"}', values: 0+0x20 1+0x30 }
      - { series: 'rollcall_component_state{component="clock",state="degraded"}', values: 0+0x20 1+0x30 }
      - { series: rollcall_disk_free_bytes, values: 2000000000+0x20 1000000000+0x30 }
      - { series: rollcall_commit_sync_seconds_count, values: 0+10x51 }
      - { series: rollcall_commit_sync_seconds_sum, values: 0+1x20 25+5x30 }
      - { series: 'rollcall_fleet_lag_events{direction="ship"}', values: 5+0x20 5000+0x30 }
      - { series: 'rollcall_instances{status="closed",state="waiting"}', values: 3+0x51 }
      - { series: 'rollcall_instances{status="active",state="waiting"}', values: 0+0x20 1+0x30 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 20m, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - { labels: '{alertname="RollcallDown"}', value: 1 }
          - { labels: '{alertname="RollcallComponentUnavailable"}', value: 1 }
          - { labels: '{alertname="RollcallComponentDegraded"}', value: 1 }
          - { labels: '{alertname="RollcallDiskLow"}', value: 1 }
          - { labels: '{alertname="RollcallSlowSync"}', value: 1 }
          - { labels: '{alertname="RollcallFleetLagging"}', value: 1 }
          - { labels: '{alertname="RollcallAgentWaiting"}', value: 1 }

groups:
  - name: rollcall
    rules:
      - alert: RollcallDown
        expr: up{job="rollcall"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The daemon cannot be scraped. `rollcall doctor` says whether it is running.

      - alert: RollcallComponentUnavailable
        expr: rollcall_component_state{state="unavailable"} == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.component }} is unavailable. `rollcall status` gives the fix."

      - alert: RollcallComponentDegraded
        expr: rollcall_component_state{state=~"degraded|unknown"} == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.component }} is {{ $labels.state }}. `rollcall status` gives the fix."

      - alert: RollcallDiskLow
        expr: rollcall_disk_free_bytes < 2^30
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The home's disk has less than 1 GiB free. Writes stop when it is nearly full.

      - alert: RollcallSlowSync
        expr: rate(rollcall_commit_sync_seconds_sum[5m]) / rate(rollcall_commit_sync_seconds_count[5m]) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A sync takes over 250 ms on average, and every write waits for one.

      - alert: RollcallFleetLagging
        expr: rollcall_fleet_lag_events > 1000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 1,000 events are left to {{ $labels.direction }}. See `rollcall hosts`."

      - alert: RollcallAgentWaiting
        expr: rollcall_instances{status="active", state="waiting"} > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: For 15 minutes some agent has been waiting for you. `rollcall ls` shows which.

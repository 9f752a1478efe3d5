# Scrapes one rollcall daemon. It listens only on loopback, so run Prometheus on the same machine.
#
# 1. In the home's config.toml, set `prometheus = true` and `listen = "127.0.0.1:7655"`, and run
#    `rollcall restart`.
# 2. Copy `read-token` from the home to this folder. It reads the whole log, so let only
#    Prometheus read the copy.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: rollcall
    authorization:
      credentials_file: read-token
    static_configs:
      - targets: ["127.0.0.1:7655"]

global:
  scrape_interval: 15s
scrape_configs:
  - job_name: fleetstream
    static_configs:
      - targets: ["worker-1:6066", "worker-2:6066"]

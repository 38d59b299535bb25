apiVersion: 1
providers:
  - name: Fleetstream
    folder: Fleetstream
    type: file
    options:
      path: /var/lib/grafana/dashboards

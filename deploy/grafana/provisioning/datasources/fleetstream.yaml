apiVersion: 1
datasources:
  - name: Fleetstream InfluxDB
    uid: fleetstream-influxdb
    type: influxdb
    access: proxy
    url: http://influxdb:8086
    jsonData:
      dbName: fleetstream
      httpMode: POST
  - name: Fleetstream Prometheus
    uid: fleetstream-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
  - name: Fleetstream history
    uid: fleetstream-history
    type: grafana-postgresql-datasource
    url: postgresql:5432
    user: fleetstream
    jsonData:
      database: fleetstream
      sslmode: disable
    secureJsonData:
      password: local-only

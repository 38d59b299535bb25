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

kafka:
  servers: kafka:19092
web:
  bind: 0.0.0.0
  # The workers' ports are published on 127.0.0.1 only.
  allowAnonymous: true
sinks:
  influxdb:
    url: http://influxdb:8086
history:
  url: postgresql://fleetstream:local-only@postgresql:5432/fleetstream

{{- if .Values.worker.enabled }}
{{- $worker := dict "root" . "name" "worker" }}
{{- $peers := dict "root" . "name" "worker-peers" }}
apiVersion: v1
kind: Service
metadata:
  {{- include "fleetstream.metadata" $worker | nindent 2 }}
spec:
  selector:
    {{- include "fleetstream.selector" $worker | nindent 4 }}
  ports:
    - {name: http, port: {{ int .Values.config.web.port }}, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "fleetstream.metadata" $peers | nindent 2 }}
spec:
  clusterIP: None
  {{- /* A replica is asked for its partitions as soon as it has them, before a probe notices. */}}
  publishNotReadyAddresses: true
  selector:
    {{- include "fleetstream.selector" $worker | nindent 4 }}
  ports:
    - {name: http, port: {{ int .Values.config.web.port }}, targetPort: http}
{{- $monitor := .Values.worker.serviceMonitor }}
{{- if $monitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- $metadata := include "fleetstream.metadata" $worker | fromYaml }}
  {{- merge $metadata (dict "labels" $monitor.labels) | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "fleetstream.selector" $peers | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ quote $monitor.interval }}
      {{- if .Values.worker.tokenSecret.name }}
      authorization:
        credentials: {{ toJson .Values.worker.tokenSecret }}
      {{- end }}
{{- end }}
{{- end }}

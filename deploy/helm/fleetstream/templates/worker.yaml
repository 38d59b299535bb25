{{- define "fleetstream.workerPart" -}}
{{- $worker := dict "root" . "name" "worker" -}}
name: worker
args:
  - worker
  - --advertise=$(POD_NAME).{{ include "fleetstream.name" $worker }}-peers.{{ .Release.Namespace }}.svc
  - --data-dir=/var/lib/fleetstream
env:
  - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
container:
  ports:
    - {name: http, containerPort: {{ int .Values.config.web.port }}}
  # Recovery, which may take long, holds back only readiness.
  startupProbe:
    httpGet: {path: /healthz, port: http}
    periodSeconds: 2
    timeoutSeconds: 5
    failureThreshold: 90
  livenessProbe:
    httpGet: {path: /healthz, port: http}
    periodSeconds: 10
    timeoutSeconds: 5
    failureThreshold: 6
  # Every replica is unready during a rebalance. A short one must not empty the Service.
  readinessProbe:
    httpGet: {path: /readyz, port: http}
    periodSeconds: 5
    timeoutSeconds: 5
    failureThreshold: 3
mounts:
  - {name: data, mountPath: /var/lib/fleetstream}
{{- if not .Values.worker.persistence.enabled }}
volumes:
  - {name: data, emptyDir: {}}
{{- end }}
spec:
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "fleetstream.selector" $worker | nindent 10 }}
{{- end }}

{{- if .Values.worker.enabled }}
{{- $worker := .Values.worker }}
{{- $config := deepCopy (omit .Values.config "cluster" "kubelet" "hub" "sinks") }}
{{- $_ := set $config "usage" (set ($config.usage | default dict) "publish" (include "fleetstream.usagePublish" .)) }}
{{- if not (or $worker.tokenSecret.name $config.web.allowAnonymous) }}
  {{- fail "set worker.tokenSecret.name, or config.web.allowAnonymous to let anyone read the fleet's state" }}
{{- end }}
{{- $part := dict "root" . "values" $worker "config" $config }}
{{- $_ := merge $part (include "fleetstream.workerPart" . | fromYaml) }}
{{- include "fleetstream.secretFile" (list $part $config.web "tokenFile" "web-token" $worker.tokenSecret) }}
{{- include "fleetstream.history" (list $part nil) }}
{{ include "fleetstream.accountAndConfig" $part }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "fleetstream.metadata" $part | nindent 2 }}
spec:
  {{- if not $worker.autoscaling.enabled }}
  replicas: {{ int $worker.replicas }}
  {{- end }}
  serviceName: {{ include "fleetstream.name" $part }}-peers
  {{- /* Started in turn, the first would recover every partition only to give most away. */}}
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels:
      {{- include "fleetstream.selector" $part | nindent 6 }}
  template:
    {{- include "fleetstream.pod" $part | nindent 4 }}
  {{- if $worker.persistence.enabled }}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $worker.persistence.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote $worker.persistence.size }}}
  {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "fleetstream.metadata" $part | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "fleetstream.selector" $part | nindent 6 }}
{{- if $worker.autoscaling.enabled }}
---
{{ include "fleetstream.autoscaling" $part }}
{{- end }}
{{- end }}

{{/* KEDA's objects for the workers' part. KEDA logs in to Kafka as they do. */}}
{{- define "fleetstream.autoscaling" -}}
{{- $name := include "fleetstream.name" . }}{{ $scaling := .values.autoscaling }}{{ $kafka := .config.kafka -}}
{{- /* KEDA's own cap counts the partitions of all four inputs, but a worker owns a number in each. */ -}}
{{- $most := min $scaling.maxReplicas $kafka.partitions -}}

{{- $cert := .kafka.certSecret }}{{ $secrets := list -}}
{{- range $parameter, $ref := dict "ca" .kafka.caSecret "password" .kafka.passwordSecret "cert" (dict "name" $cert.name "key" $cert.certKey) "key" (dict "name" $cert.name "key" $cert.privateKeyKey) -}}
  {{- if $ref.name }}{{ $secrets = append $secrets (merge (dict "parameter" $parameter) $ref) }}{{ end -}}
{{- end -}}

apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "fleetstream.metadata" . | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: {{ $name }}}
  minReplicaCount: {{ min $scaling.minReplicas $most }}
  maxReplicaCount: {{ $most }}
  advanced:
    horizontalPodAutoscalerConfig:
      {{- /* Each change is a rebalance, which itself builds up lag for a while. */}}
      behavior:
        scaleUp: {stabilizationWindowSeconds: 180}
        scaleDown: {stabilizationWindowSeconds: 900}
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: {{ nospace $kafka.servers | quote }}
        consumerGroup: {{ quote $kafka.prefix }}
        lagThreshold: {{ int $scaling.lagThreshold | quote }}
        offsetResetPolicy: earliest
        {{- /* The oldest protocol that Kafka 4 speaks. KEDA's default is older. */}}
        version: 2.1.0
        {{- if or $kafka.tls.enabled $kafka.tls.caFile $kafka.tls.certFile }}
        tls: enable
        {{- end }}
        {{- with $kafka.sasl.mechanism }}
        sasl: {{ get (dict "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512") . }}
        {{- end }}
{{- if $secrets }}
      authenticationRef: {name: {{ $name }}}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "fleetstream.metadata" . | nindent 2 }}
spec:
  secretTargetRef:
    {{- toYaml $secrets | nindent 4 }}
{{- if $kafka.sasl.username }}
  configMapTargetRef:
    - {parameter: username, name: {{ $name }}-keda, key: username}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "fleetstream.metadata" (dict "root" .root "name" "worker-keda") | nindent 2 }}
data:
  username: {{ quote $kafka.sasl.username }}
{{- end }}
{{- end }}
{{- end }}

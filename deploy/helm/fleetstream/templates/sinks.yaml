{{- range $sink, $values := .Values.sinks }}
{{- if $values.enabled }}
{{- $section := deepCopy (dig "sinks" $sink dict $.Values.config) }}
{{- if not (or $section.url $section.urls ($values.urlSecret).name) }}
  {{- fail (printf "set config.sinks.%s.%s" $sink (ternary "urls" "url" (eq $sink "alertmanager"))) }}
{{- end }}
{{- $config := dict "sinks" (dict $sink $section) }}
{{- $part := dict "root" $ "name" (printf "sink-%s" $sink) "values" $values "args" (list "sink" $sink) "config" $config }}
{{- include "fleetstream.secretFile" (list $part $section "caFile" "sink-ca.crt" $values.caSecret) }}
{{- include "fleetstream.secretFile" (list $part $section "tokenFile" "sink-token" $values.tokenSecret) }}
{{- include "fleetstream.secretFile" (list $part $section "passwordFile" "sink-password" $values.passwordSecret) }}
{{- if ($values.urlSecret).name }}
  {{- $_ := set $part "env" (list (dict "name" "FLEETSTREAM_URL" "valueFrom" (dict "secretKeyRef" $values.urlSecret))) }}
{{- end }}
---
{{ include "fleetstream.accountAndConfig" $part }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "fleetstream.metadata" $part | nindent 2 }}
spec:
  replicas: {{ int $values.replicas }}
  {{- /* It has no probes, so this is what halts the rollout of a setting that it refuses. */}}
  minReadySeconds: 10
  selector:
    matchLabels:
      {{- include "fleetstream.selector" $part | nindent 6 }}
  template:
    {{- include "fleetstream.pod" $part | nindent 4 }}
{{- end }}
{{- end }}

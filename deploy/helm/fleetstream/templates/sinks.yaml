{{- range $sink, $values := .Values.sinks }}
{{- if $values.enabled }}
{{- $section := deepCopy (dig "sinks" $sink dict $.Values.config) }}
{{- $urlSecret := merge (deepCopy ($values.urlSecret | default dict)) (dict "key" "url") }}
{{- if not (or (eq $sink "sql") $section.url $section.urls $urlSecret.name $section.destinations $values.destinationSecrets) }}
  {{- if eq $sink "notify" }}{{ fail "set sinks.notify.urlSecret.name, or sinks.notify.destinationSecrets" }}{{ end }}
  {{- fail (printf "set config.sinks.%s.%s" $sink (ternary "urls" "url" (eq $sink "alertmanager"))) }}
{{- end }}
{{- $config := dict "sinks" (dict $sink $section) }}
{{- /* So that it can say if what it reads is not published. */}}
{{- if has $sink (list "influxdb" "prometheus") }}
  {{- $_ := set $config "usage" (dict "publish" (include "fleetstream.usagePublish" $)) }}
{{- end }}
{{- $part := dict "root" $ "name" (printf "sink-%s" $sink) "values" $values "args" (list "sink" $sink) "config" $config }}
{{- include "fleetstream.secretFile" (list $part $section "caFile" "sink-ca.crt" $values.caSecret) }}
{{- include "fleetstream.secretFile" (list $part $section "tokenFile" "sink-token" $values.tokenSecret) }}
{{- include "fleetstream.secretFile" (list $part $section "passwordFile" "sink-password" $values.passwordSecret) }}
{{- include "fleetstream.secretFile" (list $part $section "signingSecretFile" "sink-signing-secret" $values.signingSecret) }}
{{- range $name, $secret := $values.destinationSecrets }}
  {{- $destination := omit (dig "destinations" $name dict $section | default dict) "url" }}
  {{- include "fleetstream.secretFile" (list $part $destination "urlFile" (printf "sink-url-%s" $name) (merge (deepCopy $secret) (dict "key" "url"))) }}
  {{- $_ := set $section "destinations" (set ($section.destinations | default dict) $name $destination) }}
{{- end }}
{{- range $name, $destination := $section.destinations }}
  {{- if not (or ($destination).url ($destination).urlFile) }}{{ fail (printf "set sinks.%s.destinationSecrets.%s.name" $sink $name) }}{{ end }}
{{- end }}
{{- if eq $sink "sql" }}
  {{- $_ := unset $config "sinks" }}
  {{- include "fleetstream.history" (list $part $urlSecret) }}
  {{- if not (or ($config.history).url ($config.history).urlFile) }}{{ fail "set history.urlSecret.name" }}{{ end }}
{{- else if and $urlSecret.name (eq $sink "notify") }}
  {{- $_ := unset $section "url" }}
  {{- include "fleetstream.secretFile" (list $part $section "urlFile" "sink-url" $urlSecret) }}
{{- else if $urlSecret.name }}
  {{- $_ := set $part "env" (list (dict "name" "FLEETSTREAM_URL" "valueFrom" (dict "secretKeyRef" $urlSecret))) }}
{{- end }}
---
{{ include "fleetstream.accountAndConfig" $part }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "fleetstream.metadata" $part | nindent 2 }}
spec:
  replicas: {{ dig "replicas" 1 $values | int }}
  {{- /* It has no probes, so this is what halts the rollout of a setting that it refuses. */}}
  minReadySeconds: 10
  selector:
    matchLabels:
      {{- include "fleetstream.selector" $part | nindent 6 }}
  template:
    {{- include "fleetstream.pod" $part | nindent 4 }}
{{- end }}
{{- end }}

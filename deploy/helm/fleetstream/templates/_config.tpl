{{/* Projects a Secret's key into the pod, and points a setting at it: (list PART SECTION SETTING FILE REF). */}}
{{- define "fleetstream.secretFile" -}}
{{- $part := index . 0 }}{{ $section := index . 1 }}{{ $setting := index . 2 }}{{ $file := index . 3 }}{{ $ref := index . 4 | default dict -}}
{{- if $ref.name -}}
  {{- $source := dict "secret" (dict "name" $ref.name "items" (list (dict "key" $ref.key "path" $file))) -}}
  {{- $_ := set $part "secrets" (append ($part.secrets | default list) $source) -}}
  {{- $_ := set $section $setting (printf "/etc/fleetstream/%s" $file) -}}
{{- end -}}
{{- end }}

{{/* Takes a part's `name`, its `sasl` settings and its Kafka `secrets`. */}}
{{- define "fleetstream.checkLogin" -}}
{{- $sasl := .sasl }}{{ $password := .secrets.passwordSecret.name }}{{ $mechanism := $sasl.mechanism | default "" -}}
{{- if ne (eq $mechanism "AWS_MSK_IAM") (not (empty $sasl.awsRegion)) -}}
  {{- fail "in config.kafka.sasl, the mechanism AWS_MSK_IAM and awsRegion go together" -}}
{{- else if ne (eq $mechanism "OAUTHBEARER") (not (empty $sasl.tokenUrl)) -}}
  {{- fail "in config.kafka.sasl, the mechanism OAUTHBEARER and tokenUrl go together" -}}
{{- else if and (not $sasl.tokenUrl) (or $sasl.scope $sasl.extensions (.secrets.tokenCaSecret).name) -}}
  {{- fail "scope, extensions and kafka.tokenCaSecret are only for the mechanism OAUTHBEARER" -}}
{{- else if $sasl.awsRegion -}}
  {{- if or $sasl.username $password -}}
    {{- fail (printf "with AWS_MSK_IAM, the %s takes no username or password: name its role in kafka.serviceAccountAnnotations" .name) -}}
  {{- end -}}
{{- else if and (or $mechanism $sasl.username $password) (not (and $mechanism $sasl.username $password)) -}}
  {{- fail (printf "for SASL, the %s needs config.kafka.sasl.mechanism, a username and kafka.passwordSecret.name" .name) -}}
{{- end -}}
{{- end }}

{{/* Adds Kafka's section to a part's `config`, and keeps the Secrets it uses as its `kafka`. */}}
{{- define "fleetstream.configure" -}}
{{- $kafka := deepCopy .root.Values.config.kafka -}}
{{- if not $kafka.servers }}{{ fail "set config.kafka.servers to Kafka's brokers, as HOST:PORT" }}{{ end -}}
{{- $own := mergeOverwrite (deepCopy .root.Values.kafka) (deepCopy (.values.kafka | default dict)) -}}
{{- $tls := $kafka.tls | default dict }}{{ $sasl := $kafka.sasl | default dict -}}
{{- with $own.username }}{{ $_ := set $sasl "username" . }}{{ end -}}
{{- include "fleetstream.checkLogin" (dict "name" .name "sasl" $sasl "secrets" $own) -}}
{{- /* MSK takes IAM only over TLS. */ -}}
{{- if $sasl.awsRegion }}{{ $_ := set $tls "enabled" true }}{{ end -}}
{{- $cert := $own.certSecret -}}
{{- include "fleetstream.secretFile" (list . $tls "caFile" "kafka-ca.crt" $own.caSecret) -}}
{{- include "fleetstream.secretFile" (list . $tls "certFile" "kafka.crt" (dict "name" $cert.name "key" $cert.certKey)) -}}
{{- include "fleetstream.secretFile" (list . $tls "keyFile" "kafka.key" (dict "name" $cert.name "key" $cert.privateKeyKey)) -}}
{{- include "fleetstream.secretFile" (list . $sasl "passwordFile" "kafka-password" $own.passwordSecret) -}}
{{- include "fleetstream.secretFile" (list . $sasl "tokenCaFile" "kafka-token-ca.crt" ($own.tokenCaSecret | default dict)) -}}
{{- $_ := set $kafka "tls" $tls }}{{ $_ := set $kafka "sasl" $sasl -}}
{{- $_ := set .config "kafka" $kafka }}{{ $_ := set . "kafka" $own -}}
{{- end }}

{{/* The user's `usage.publish`, or else the least that this release's sinks need. */}}
{{- define "fleetstream.usagePublish" -}}
{{- if (.Values.config.usage).publish }}{{ .Values.config.usage.publish }}
{{- else if ((.Values.sinks).influxdb).enabled }}polls
{{- else if ((.Values.sinks).prometheus).enabled }}windows
{{- else }}totals
{{- end }}
{{- end }}

{{/* Gives a part the history database: (list PART URL_SECRET). */}}
{{- define "fleetstream.history" -}}
{{- $part := index . 0 }}{{ $values := $part.root.Values -}}
{{- $history := deepCopy ($values.config.history | default dict) -}}
{{- $secret := index . 1 | default dict -}}
{{- if not $secret.name }}{{ $secret = ($values.history).urlSecret | default dict }}{{ end -}}
{{- if $secret.name }}{{ $_ := unset $history "url" }}{{ end -}}
{{- include "fleetstream.secretFile" (list $part $history "urlFile" "history-url" $secret) -}}
{{- $ca := dict -}}
{{- include "fleetstream.secretFile" (list $part $ca "value" "history-ca.crt" ($values.history).caSecret) -}}
{{- if $ca }}{{ $_ := set $part "env" (append ($part.env | default list) (set $ca "name" "PGSSLROOTCERT")) }}{{ end -}}
{{- if $history }}{{ $_ := set $part.config "history" $history }}{{ end -}}
{{- end }}

{{/* Two clusters under one name would each delete the other's objects, so there is no default. */}}
{{- define "fleetstream.requireCluster" -}}
{{- if not .Values.config.cluster }}{{ fail "set config.cluster to a name that no other cluster has" }}{{ end -}}
{{- end }}

{{/* A part's ServiceAccount and ConfigMap. Include it before the part's pod. */}}
{{- define "fleetstream.accountAndConfig" -}}
{{- include "fleetstream.configure" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "fleetstream.metadata" . | nindent 2 }}
  {{- with .kafka.serviceAccountAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "fleetstream.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml .config | nindent 4 }}
{{- end }}

{{/* Grants `rules` to `part`: in `namespace`, or without one in the whole cluster. */}}
{{- define "fleetstream.grant" -}}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) -}}
{{- $account := include "fleetstream.name" .part }}{{ $home := .part.root.Release.Namespace -}}
{{- /* Releases in different namespaces may have the same name. */ -}}
{{- $name := printf "%s:%s" $home $account -}}
{{- $metadata := dict "name" $name "labels" (include "fleetstream.labels" .part | fromYaml) -}}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ quote $home }}}
{{- end }}

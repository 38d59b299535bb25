{{/*
Most templates take a part, which is a dict of:
  root      the chart's context
  name      such as "watcher"
  values    its section of the values
  args      its command line, without --config
  config    its configuration file, which `fleetstream.configure` completes
  env       optional variables
  needsApi  whether it is given its ServiceAccount's token
*/}}

{{/* Short enough for the longest part's name, and for the label of a StatefulSet's revision. */}}
{{- define "fleetstream.fullname" -}}
{{- $name := .Release.Name -}}
{{- if not (contains .Chart.Name $name) }}{{ $name = printf "%s-%s" $name .Chart.Name }}{{ end -}}
{{- $name | replace "." "-" | trunc 44 | trimSuffix "-" -}}
{{- end }}

{{- define "fleetstream.name" -}}
{{ include "fleetstream.fullname" .root }}-{{ .name }}
{{- end }}

{{- define "fleetstream.selector" -}}
app.kubernetes.io/name: {{ .root.Chart.Name }}
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .name }}
{{- end }}

{{- define "fleetstream.labels" -}}
{{ include "fleetstream.selector" . }}
app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}

{{- define "fleetstream.metadata" -}}
name: {{ include "fleetstream.name" . }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "fleetstream.labels" . | nindent 2 }}
{{- end }}

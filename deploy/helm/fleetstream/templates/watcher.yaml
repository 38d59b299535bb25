{{- if .Values.watcher.enabled }}
{{- include "fleetstream.requireCluster" . }}
{{- $config := pick .Values.config "cluster" "eventHandler" "resources" "rules" "plugins" }}
{{- $part := dict "root" . "name" "watcher" "values" .Values.watcher "args" (list "watch") "config" $config "needsApi" true }}

{{- $served := merge (include "fleetstream.defaultKinds" . | fromYaml) .Values.watcher.apiResources }}
{{- range $kind, $api := include "fleetstream.furtherKinds" . | fromYaml }}
  {{- $served = merge $served (dict $kind $api (splitList "." $kind | first) $api) }}
{{- end }}
{{- $kinds := include "fleetstream.watchedKinds" $config | fromJsonArray }}
{{- if dig "eventHandler" "allCustomResources" false $config }}{{ $kinds = concat $kinds (keys .Values.watcher.apiResources | sortAlpha) | uniq }}{{ end }}
{{- $clusterRules := list }}{{ $namespaceRules := list }}
{{- range $kinds }}
  {{- $api := get $served . }}
  {{- if not $api }}{{ fail (printf "the watcher needs RBAC for %s: give its group and resource under watcher.apiResources" .) }}{{ end }}
  {{- $rule := dict "apiGroups" (list $api.group) "resources" (list $api.resource) "verbs" (list "list" "watch") }}
  {{- if $api.clusterScoped }}{{ $clusterRules = append $clusterRules $rule }}{{ else }}{{ $namespaceRules = append $namespaceRules $rule }}{{ end }}
{{- end }}
{{- /* The kinds are found by discovery. With `resourceTypes`, only those that it names are read. */}}
{{- if and (dig "eventHandler" "policyEngines" true $config) (not (dig "eventHandler" "filters" "resourceTypes" list $config)) }}
  {{- $verbs := list "list" "watch" }}
  {{- range $group, $plural := dict "wgpolicyk8s.io" "policyreports" "openreports.io" "reports" }}
    {{- $namespaceRules = append $namespaceRules (dict "apiGroups" (list $group) "resources" (list $plural) "verbs" $verbs) }}
    {{- $clusterRules = append $clusterRules (dict "apiGroups" (list $group) "resources" (list (print "cluster" $plural)) "verbs" $verbs) }}
  {{- end }}
  {{- $clusterRules = append $clusterRules (dict "apiGroups" (list "constraints.gatekeeper.sh") "resources" (list "*") "verbs" $verbs) }}
{{- end }}
{{- $context := dig "eventHandler" "contextGathering" dict $config }}
{{- if and (has "Pod" $kinds) $context.includeLogs (dig "enabled" true $context) }}
  {{- $namespaceRules = append $namespaceRules (dict "apiGroups" (list "") "resources" (list "pods/log") "verbs" (list "get")) }}
{{- end }}
{{- $namespaces := dig "eventHandler" "filters" "namespaces" list $config | uniq }}
{{- if not $namespaces }}{{ $clusterRules = concat $clusterRules $namespaceRules }}{{ end }}

{{ include "fleetstream.accountAndConfig" $part }}
---
{{ include "fleetstream.singleton" $part }}
{{- if $clusterRules }}
---
{{ include "fleetstream.grant" (dict "part" $part "rules" $clusterRules) }}
{{- end }}
{{- range $namespaces }}
---
{{ include "fleetstream.grant" (dict "part" $part "rules" $namespaceRules "namespace" .) }}
{{- end }}
{{- end }}

{{- define "peergrad.orchestrator.container" -}}
ports:
  - { name: http, containerPort: 8080 }
startupProbe:
  httpGet: { path: /healthz, port: http }
  periodSeconds: 2
  failureThreshold: 300
readinessProbe:
  httpGet: { path: /healthz, port: http }
  timeoutSeconds: 5
livenessProbe:
  httpGet: { path: /healthz, port: http }
  timeoutSeconds: 5
  failureThreshold: 12
{{- end -}}

{{- $id := list . "orchestrator" -}}
{{- $name := include "peergrad.name" $id -}}
{{- /*
Under OrderedReady no upgrade replaces a pod that is not ready. The policy cannot be changed, so a
StatefulSet keeps the one that it has, and only one that is known to be new is Parallel. With no
cluster to ask, as under `helm template`, even the list is empty.
*/ -}}
{{- $asked := lookup "apps/v1" "StatefulSet" .Release.Namespace "" -}}
{{- $live := lookup "apps/v1" "StatefulSet" .Release.Namespace $name -}}
{{- $ordered := eq (dig "spec" "podManagementPolicy" "" $live) "OrderedReady" -}}
{{- $spec := "replicas: 1" -}}
{{- if and $asked (not $ordered) -}}
{{- $spec = "replicas: 1\npodManagementPolicy: Parallel" -}}
{{- end -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "peergrad.metadata" $id | nindent 2 }}
spec:
  selector:
    {{- include "peergrad.selector" $id | nindent 4 }}
  ports:
    - { name: http, port: 8080 }
---
{{ include "peergrad.statefulSet" (dict
  "root" . "component" "orchestrator" "volume" "results"
  "spec" $spec
  "container" (include "peergrad.orchestrator.container" .)
) }}
{{- if and $ordered (not (dig "status" "readyReplicas" 0 $live)) }}
---
# Helm deletes what has a hook's name, and then the hook. So the upgrade makes the StatefulSet anew,
# with a new pod on the same volume.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "peergrad.metadata" $id | nindent 2 }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded,hook-failed
spec:
  serviceName: {{ $name }}
  replicas: 0
  selector:
    matchLabels:
      {{- include "peergrad.selector" $id | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "peergrad.selector" $id | nindent 8 }}
    spec:
      containers:
        - { name: none, image: {{ .Values.image | quote }} }
{{- end }}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      shareProcessNamespace: true # so that the pod's own init reaps what a killed worker leaves
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: vlogmine
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          envFrom:
            - configMapRef: {name: vlogmine-servers}
          env:
            - {name: VLOGMINE_STORE__KIND, value: s3}
            - name: VLOGMINE_STORE__ACCESS_KEY
              valueFrom: {secretKeyRef: {name: vlogmine, key: s3-access-key}}
            - name: VLOGMINE_STORE__SECRET_KEY
              valueFrom: {secretKeyRef: {name: vlogmine, key: s3-secret-key}}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: cache, mountPath: /cache}
            - {name: workspace, mountPath: /workspace}
            - {name: settings, mountPath: /workspace/settings.toml, subPath: settings.toml}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: workspace, emptyDir: {}}
        - {name: settings, configMap: {name: vlogmine-settings}}

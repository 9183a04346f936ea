apiVersion: 1
providers:
  - name: vlogmine
    type: file
    allowUiUpdates: false
    options:
      path: /var/lib/grafana/dashboards

# For compose.yaml. Docker's DNS gives an address for each running copy of a service.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# To be told of alerts, name your Alertmanager.
# alerting:
#   alertmanagers:
#     - static_configs: [{targets: ["alertmanager.example.org:9093"]}]

scrape_configs:
  - job_name: vlogmine
    dns_sd_configs:
      - names: [crawler, segmenter, classifier, catalog, ui, trainer]
        type: A
        port: 9100
        refresh_interval: 15s
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: job}

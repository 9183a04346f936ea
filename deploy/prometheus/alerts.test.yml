# promtool test rules deploy/prometheus/alerts.test.yml
# A check with no `exp_alerts` requires that none fires.
rule_files: [alerts.yml]
evaluation_interval: 5m

tests:
  - name: a service is down when its last copy is, and a trainer that never ran is not
    input_series:
      - {series: 'vlogmine_running{component="crawler"}', values: 1x30}
      - {series: 'vlogmine_running{component="catalog"}', values: 1x30}
      - {series: 'vlogmine_running{component="classifier", instance="a"}', values: 1x3 stale}
      - {series: 'vlogmine_running{component="classifier", instance="b"}', values: 1x30}
      - {series: 'vlogmine_running{component="segmenter"}', values: 1x11 stale}
      - {series: 'vlogmine_running{component="ui"}', values: 1x11 stale}
    interval: 1m
    alert_rule_test:
      - {eval_time: 15m, alertname: VlogmineServiceDown}
      - eval_time: 20m
        alertname: VlogmineServiceDown
        exp_alerts:
          - exp_labels: {severity: critical, component: segmenter}
            exp_annotations:
              summary: No copy of the segmenter answers.
              runbook: &down docs/monitoring.md#vlogmineservicedown
          - exp_labels: {severity: critical, component: ui}
            exp_annotations: {summary: No copy of the ui answers., runbook: *down}

  - name: Kafka goes away
    interval: 1m
    input_series:
      - {series: 'vlogmine_running{component="crawler"}', values: 1x30}
      - {series: 'vlogmine_backlog{stage="segment"}', values: 0x11 stale}
    alert_rule_test:
      - {eval_time: 15m, alertname: VlogmineKafkaAway}
      - eval_time: 20m
        alertname: VlogmineKafkaAway
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Neither the crawler nor the catalog gets the backlog from Kafka.
              runbook: docs/monitoring.md#vlogminekafkaaway

  - name: waiting for a server is a fault, and waiting for later stages is none
    interval: 5m
    input_series:
      - {series: 'vlogmine_paused{stage="download"}', values: 1x6}
      - {series: 'vlogmine_paused{stage="label"}', values: 0 1 0 0 1 0}
      - {series: 'vlogmine_paused{stage="record"}', values: 0 0 1x4}
    alert_rule_test:
      - {eval_time: 15m, alertname: VlogmineStageWaiting}
      - eval_time: 20m
        alertname: VlogmineStageWaiting
        exp_alerts:
          - exp_labels: {severity: critical, stage: record}
            exp_annotations:
              summary: record waits for a server or for room on a disk.
              runbook: docs/monitoring.md#vlogminestagewaiting

  - name: a dead stage and one that only retries stall; an idle and a slow one do not
    interval: 1m
    input_series:
      - {series: 'vlogmine_backlog{stage="segment", job="crawler"}', values: 7x60}
      - {series: 'vlogmine_backlog{stage="segment", job="catalog"}', values: 7x60}
      - {series: 'vlogmine_backlog{stage="filter"}', values: 2x60}
      - {series: 'vlogmine_items_total{stage="filter", outcome="done"}', values: 4x60}
      - {series: 'vlogmine_items_total{stage="filter", outcome="retried"}', values: 0+1x60}
      - {series: 'vlogmine_backlog{stage="label"}', values: 9x60}
      - {series: 'vlogmine_items_total{stage="label", outcome="done"}', values: 0x17 1x19 2x22}
      - {series: 'vlogmine_backlog{stage="record"}', values: 0x60}
    alert_rule_test:
      - {eval_time: 20m, alertname: VlogmineStageStalled}
      - eval_time: 55m
        alertname: VlogmineStageStalled
        exp_alerts:
          - exp_labels: {severity: critical, stage: segment}
            exp_annotations:
              summary: segment finishes nothing; its backlog is 7.
              runbook: &stalled docs/monitoring.md#vlogminestagestalled
          - exp_labels: {severity: critical, stage: filter}
            exp_annotations: {summary: filter finishes nothing; its backlog is 2., runbook: *stalled}

  - name: a download gets two hours, and annotations may wait where no trainer runs
    interval: 5m
    input_series:
      - {series: 'vlogmine_backlog{stage="fetch"}', values: 1x30}
      - {series: 'vlogmine_backlog{stage="train"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 90m, alertname: VlogmineStageStalled}
      - eval_time: 2h
        alertname: VlogmineStageStalled
        exp_alerts:
          - exp_labels: {severity: warning, stage: fetch}
            exp_annotations: {summary: fetch finishes nothing; its backlog is 1., runbook: *stalled}

  - name: a trainer stalls
    interval: 5m
    input_series:
      - {series: 'vlogmine_backlog{stage="train"}', values: 1x30}
      - {series: 'vlogmine_running{component="trainer"}', values: 1x30}
    alert_rule_test:
      - eval_time: 2h
        alertname: VlogmineStageStalled
        exp_alerts:
          - exp_labels: {severity: warning, stage: train}
            exp_annotations: {summary: train finishes nothing; its backlog is 1., runbook: *stalled}

  - name: steady growth alerts; one large submit, a plateau and a short queue do not
    interval: 5m
    input_series:
      - {series: 'vlogmine_backlog{stage="filter"}', values: 60+5x12}
      - {series: 'vlogmine_backlog{stage="segment"}', values: 0 0 900-5x10}
      - {series: 'vlogmine_backlog{stage="score"}', values: 200x12}
      - {series: 'vlogmine_backlog{stage="label"}', values: 0+3x12}
    alert_rule_test:
      - {eval_time: 30m, alertname: VlogmineLagGrowing}
      - eval_time: 1h
        alertname: VlogmineLagGrowing
        exp_alerts:
          - exp_labels: {severity: warning, stage: filter}
            exp_annotations:
              summary: filter falls behind; its backlog has grown to 120.
              runbook: docs/monitoring.md#vlogminelaggrowing

  - name: a dead letter alerts for an hour, also from a copy that was never scraped at zero
    interval: 5m
    input_series:
      - {series: 'vlogmine_items_total{stage="segment", outcome="failed"}', values: 0x2 1x24}
      - {series: 'vlogmine_items_total{stage="label", outcome="failed"}', values: _ _ _ 1x24}
      - {series: 'vlogmine_items_total{stage="download", outcome="failed"}', values: 0+1x27}
    alert_rule_test:
      - {eval_time: 10m, alertname: VlogmineDeadLetters}
      - eval_time: 15m
        alertname: VlogmineDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, stage: segment}
            exp_annotations:
              summary: segment has given up on an event in the last hour.
              runbook: &letters docs/monitoring.md#vlogminedeadletters
          - exp_labels: {severity: warning, stage: label}
            exp_annotations:
              summary: label has given up on an event in the last hour.
              runbook: *letters
      - {eval_time: 80m, alertname: VlogmineDeadLetters}

  - name: a source fails, unless it still gives pages or waits for its quota
    interval: 5m
    input_series:
      - {series: 'vlogmine_crawl_source_failing{source="gone"}', values: 1x30}
      - {series: 'vlogmine_crawl_pages_total{source="gone"}', values: 8x30}
      - {series: 'vlogmine_crawl_source_resting{source="gone", reason="limit"}', values: 0x30}
      - {series: 'vlogmine_crawl_source_failing{source="partly"}', values: 1x30}
      - {series: 'vlogmine_crawl_pages_total{source="partly"}', values: 0x11 1x11 2x6}
      - {series: 'vlogmine_crawl_source_failing{source="spent"}', values: 1x30}
      - {series: 'vlogmine_crawl_source_resting{source="spent", reason="limit"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 1h, alertname: VlogmineSourceFailing}
      - eval_time: 2h
        alertname: VlogmineSourceFailing
        exp_alerts:
          - exp_labels: {severity: warning, source: gone}
            exp_annotations:
              summary: The source gone has an error, and has given no page for 2 hours.
              runbook: docs/monitoring.md#vlogminesourcefailing

  - name: a feed falls silent; a list, a full queue and a removed source may
    interval: 5m
    input_series:
      - {series: 'vlogmine_crawl_videos{source="quiet", outcome="queued"}', values: 9x99 0x800}
      - {series: 'vlogmine_crawl_videos{source="quiet", outcome="mined"}', values: 0x99 9x800}
      - {series: 'vlogmine_crawl_source_resting{source="quiet", kind="feed"}', values: 0x900}
      - {series: 'vlogmine_crawl_videos{source="alive", outcome="mined"}', values: 3x499 4x400}
      - {series: 'vlogmine_crawl_source_resting{source="alive", kind="feed"}', values: 0x900}
      - {series: 'vlogmine_crawl_videos{source="own", outcome="mined"}', values: 3x900}
      - {series: 'vlogmine_crawl_source_resting{source="own", kind="list"}', values: 0x900}
      - {series: 'vlogmine_crawl_videos{source="full", outcome="queued"}', values: 3x900}
      - series: 'vlogmine_crawl_source_resting{source="full", kind="feed", reason="queue"}'
        values: 1x900
      - {series: 'vlogmine_crawl_videos{source="removed", outcome="mined"}', values: 3x900}
    alert_rule_test:
      - {eval_time: 71h, alertname: VlogmineSourceSilent}
      - eval_time: 73h
        alertname: VlogmineSourceSilent
        exp_alerts:
          - exp_labels: {severity: warning, source: quiet}
            exp_annotations:
              summary: The source quiet has listed no new video for 3 days.
              runbook: docs/monitoring.md#vlogminesourcesilent

  - name: one classifier of two loses its GPU, and the other a model
    interval: 5m
    input_series:
      - {series: 'vlogmine_inference_gpu_fallback{instance="a"}', values: 0 0 1 1}
      - {series: 'vlogmine_inference_gpu_fallback{instance="b"}', values: 0x3}
      - {series: 'vlogmine_inference_failed_models{instance="a"}', values: 0x3}
      - {series: 'vlogmine_inference_failed_models{instance="b"}', values: 0 0 1 1 0}
    alert_rule_test:
      - {eval_time: 5m, alertname: VlogmineGpuFallback}
      - eval_time: 15m
        alertname: VlogmineGpuFallback
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The classifier at a runs on the CPU in place of its GPU.
              runbook: docs/monitoring.md#vlogminegpufallback
      - eval_time: 15m
        alertname: VlogmineModelLoadFailed
        exp_alerts:
          - exp_labels: {severity: warning, instance: b}
            exp_annotations:
              summary: A promoted model does not load at b, so an older one serves.
              runbook: docs/monitoring.md#vlogminemodelloadfailed
      - {eval_time: 20m, alertname: VlogmineModelLoadFailed}

  - name: the budget and one disk fill up
    interval: 5m
    input_series:
      - {series: vlogmine_store_video_bytes, values: 40 44 46 47}
      - {series: vlogmine_store_budget_bytes, values: 50x3}
      - {series: 'vlogmine_disk_bytes{disk="store", state="used"}', values: 80 85 95 95}
      - {series: 'vlogmine_disk_bytes{disk="store", state="free"}', values: 20 15 5 5}
      - {series: 'vlogmine_disk_bytes{disk="scratch", state="used"}', values: 500x3}
      - {series: 'vlogmine_disk_bytes{disk="scratch", state="free"}', values: 500x3}
    alert_rule_test:
      - {eval_time: 10m, alertname: VlogmineStoreNearlyFull}
      - {eval_time: 10m, alertname: VlogmineDiskNearlyFull}
      - eval_time: 15m
        alertname: VlogmineStoreNearlyFull
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Stored videos fill 94% of crawler.disk_budget_gb.
              runbook: docs/monitoring.md#vlogminestorenearlyfull
      - eval_time: 15m
        alertname: VlogmineDiskNearlyFull
        exp_alerts:
          - exp_labels: {severity: warning, disk: store}
            exp_annotations:
              summary: A store disk is 95% full.
              runbook: docs/monitoring.md#vlogminedisknearlyfull

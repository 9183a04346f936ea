# For `up`, Compose and Kubernetes alike, so no rule names a job. docs/monitoring.md has the runbook.
groups:
  - name: vlogmine
    rules:
      - alert: VlogmineServiceDown
        # The trainer and the pages are optional, so they are missed only if they ran this week.
        expr: |
          absent(vlogmine_running{component="crawler"})
          or absent(vlogmine_running{component="segmenter"})
          or absent(vlogmine_running{component="classifier"})
          or absent(vlogmine_running{component="catalog"})
          or (
            max by (component) (last_over_time(vlogmine_running{component=~"trainer|ui"}[7d]))
            unless on (component) vlogmine_running
          )
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No copy of the {{ $labels.component }} answers.
          runbook: docs/monitoring.md#vlogmineservicedown

      - alert: VlogmineKafkaAway
        expr: max(vlogmine_running{component=~"crawler|catalog"}) unless on () vlogmine_backlog
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Neither the crawler nor the catalog gets the backlog from Kafka.
          runbook: docs/monitoring.md#vlogminekafkaaway

      - alert: VlogmineStageWaiting
        # Those left out also wait for later stages to catch up, which is no fault.
        expr: max by (stage) (vlogmine_paused{stage!~"fetch|download|watch"}) == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.stage }} waits for a server or for room on a disk."
          runbook: docs/monitoring.md#vlogminestagewaiting

      - alert: VlogmineStageStalled
        # `unless` and not `== 0`: a dead service has no counter.
        expr: |
          max by (stage) (vlogmine_backlog{stage!~"fetch|train"}) > 0
          unless on (stage) increase(vlogmine_items_total{outcome!="retried"}[5m]) > 0
        for: 25m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.stage }} finishes nothing; its backlog is {{ $value }}."
          runbook: docs/monitoring.md#vlogminestagestalled

      - alert: VlogmineStageStalled
        # One download or one round of training may take an hour.
        expr: |
          (
            max by (stage) (vlogmine_backlog{stage="fetch"}) > 0
            or (
              max by (stage) (vlogmine_backlog{stage="train"}) > 0
              and on () last_over_time(vlogmine_running{component="trainer"}[7d])
            )
          )
          unless on (stage) increase(vlogmine_items_total{outcome!="retried"}[5m]) > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stage }} finishes nothing; its backlog is {{ $value }}."
          runbook: docs/monitoring.md#vlogminestagestalled

      - alert: VlogmineLagGrowing
        # `for` outlasts the range, so that one large `submit` is not taken for growth.
        expr: |
          max by (stage) (vlogmine_backlog{stage!="train"}) > 50
          and on (stage) deriv(vlogmine_backlog[20m]) * 3600 > 10
        for: 40m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stage }} falls behind; its backlog has grown to {{ $value }}."
          runbook: docs/monitoring.md#vlogminelaggrowing

      - alert: VlogmineDeadLetters
        # The second half is for a new copy that fails before its first scrape, which no rate sees.
        expr: |
          count by (stage) (
            increase(vlogmine_items_total{outcome="failed", stage!~"download|watch"}[1h]) > 0
            or (
              vlogmine_items_total{outcome="failed", stage!~"download|watch"} > 0
              unless last_over_time(vlogmine_items_total{outcome="failed"}[1d] offset 1h)
            )
          )
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stage }} has given up on an event in the last hour."
          runbook: docs/monitoring.md#vlogminedeadletters

      - alert: VlogmineSourceFailing
        # One bad query among many good ones does not count, nor a quota that is used up.
        expr: |
          max by (source) (vlogmine_crawl_source_failing) == 1
          unless on (source) increase(vlogmine_crawl_pages_total[15m]) > 0
          unless on (source) vlogmine_crawl_source_resting == 1
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: The source {{ $labels.source }} has an error, and has given no page for 2 hours.
          runbook: docs/monitoring.md#vlogminesourcefailing

      - alert: VlogmineSourceSilent
        # A folder, a bucket or a list is the operator's own, and may well be complete.
        expr: |
          (
            sum by (source) (max by (source, outcome) (vlogmine_crawl_videos))
            == sum by (source) (max by (source, outcome) (vlogmine_crawl_videos offset 3d))
          )
          and on (source) vlogmine_crawl_source_resting{kind!~"folder|s3|list"}
          unless on (source) vlogmine_crawl_source_resting{reason!="limit"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The source {{ $labels.source }} has listed no new video for 3 days.
          runbook: docs/monitoring.md#vlogminesourcesilent

      - alert: VlogmineGpuFallback
        expr: max by (instance) (vlogmine_inference_gpu_fallback) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The classifier at {{ $labels.instance }} runs on the CPU in place of its GPU.
          runbook: docs/monitoring.md#vlogminegpufallback

      - alert: VlogmineModelLoadFailed
        expr: max by (instance) (vlogmine_inference_failed_models) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: A promoted model does not load at {{ $labels.instance }}, so an older one serves.
          runbook: docs/monitoring.md#vlogminemodelloadfailed

      - alert: VlogmineStoreNearlyFull
        expr: max(vlogmine_store_video_bytes / vlogmine_store_budget_bytes) > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Stored videos fill {{ $value | humanizePercentage }} of crawler.disk_budget_gb.
          runbook: docs/monitoring.md#vlogminestorenearlyfull

      - alert: VlogmineDiskNearlyFull
        expr: |
          max by (disk) (
            vlogmine_disk_bytes{state="used"}
            / ignoring (state) sum without (state) (vlogmine_disk_bytes)
          ) > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A {{ $labels.disk }} disk is {{ $value | humanizePercentage }} full.
          runbook: docs/monitoring.md#vlogminedisknearlyfull

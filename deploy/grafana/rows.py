"""What the dashboard shows, from the top down.

Every copy of a service gives the same backlog, crawl and store, so those take `max`, not `sum`.
"""

from deploy.grafana.panels import Panel, Steps, bars, figure, lines

WINDOW = "10m"  # videos come minutes apart, so a shorter rate would be mostly zeros
GOOD_IF_ANY: Steps = [(None, "red"), (0.001, "green")]
BAD_IF_ANY: Steps = [(None, "green"), (0.5, "red")]
FILLING: Steps = [(None, "green"), (0.75, "orange"), (0.9, "red")]
EITHER_WAY: Steps = [(None, "orange"), (-0.1, "green"), (0.1, "orange")]

BACKLOG = "max by (stage) (vlogmine_backlog)"
CRAWL = "max by (source, outcome) (vlogmine_crawl_videos)"
QUOTA_SPENT = "vlogmine_crawl_quota_spent / (vlogmine_crawl_quota_allowance > 0)"
FIRING = 'ALERTS{alertname=~"Vlogmine.*", alertstate="firing"}'


def rate(series: str, by: str = "") -> str:
    return f"sum by ({by}) (rate(vlogmine_{series}[{WINDOW}]))"


def total(series: str, by: str = "", over: str = "$__range") -> str:
    return f"sum by ({by}) (increase(vlogmine_{series}[{over}]))"


def mean(histogram: str, by: str) -> str:
    return f"{rate(f'{histogram}_sum', by)} / ({rate(f'{histogram}_count', by)} > 0)"


def quantile(share: float, histogram: str, by: str) -> str:
    return f"histogram_quantile({share}, {rate(f'{histogram}_bucket', f'le, {by}')}) >= 0"


def keep_rate(over: str) -> str:
    """Of the clips that the model judged, so that the segmenter's drops do not move it."""
    kept = total('clips_total{outcome="kept"}', over=over)
    judged = total('clips_total{outcome=~"kept|no_interaction"}', over=over)
    return f"{kept} / ({judged} > 0)"


def done(stage: str) -> str:
    return total(f'items_total{{stage="{stage}", outcome="done"}}')


BUSY = f"avg by (stage) (rate(vlogmine_stage_seconds_sum[{WINDOW}]))"

FLOW = [
    figure(
        "Videos an hour",
        "Recorded in the catalog, at the pace of the last 10 minutes.",
        {"videos": "3600 * " + rate('items_total{stage="record", outcome="done"}')},
        steps=GOOD_IF_ANY,
    ),
    figure(
        "Kept clips an hour",
        "At the pace of the last 10 minutes.",
        {"clips": "3600 * " + rate('clips_total{outcome="kept"}')},
        steps=GOOD_IF_ANY,
    ),
    figure(
        "Times real time",
        "Seconds of video recorded in a second.",
        {"speed": rate('video_seconds_total{stage="record"}')},
    ),
    figure(
        "Videos under way",
        "Fetched and not yet recorded. With none, a pace of zero means that there is no work.",
        {"videos": 'sum(max by (stage) (vlogmine_backlog{stage=~"segment|filter|label|record"}))'},
    ),
    figure(
        "Alerts firing",
        "docs/monitoring.md says what to do about each.",
        {"{{alertname}}": f"count by (alertname) ({FIRING})"},
        steps=BAD_IF_ANY,
        width=8,
        empty="None",
    ),
    lines(
        "Events an hour",
        "Finished by each stage.",
        {"{{stage}}": "3600 * " + rate('items_total{outcome="done"}', "stage")},
        width=16,
    ),
    lines(
        "Copies running",
        "A service with none has no line.",
        {"{{component}}": "sum by (component) (vlogmine_running)"},
    ),
]

FUNNEL = [
    bars(
        "Videos",
        "In the time shown. Only the crawl's videos are scored and downloaded.",
        {
            "thumbnails scored": done("score"),
            "taken from the crawl": done("download"),
            "segmented": done("segment"),
            "filtered": done("filter"),
            "labelled": done("label"),
            "recorded": done("record"),
        },
    ),
    bars(
        "Clips, kept or by drop reason",
        "In the time shown.",
        {"{{outcome}}": f"sort_desc({total('clips_total', 'outcome')})"},
    ),
    bars(
        "Listed videos, by outcome",
        "Since the crawl began. `rejected` is by the thumbnails.",
        {"{{outcome}}": f"sort_desc(sum by (outcome) ({CRAWL}) > 0)"},
    ),
]

LAG = [
    lines("Backlog", "Unfinished events, also of a service that is down.", {"{{stage}}": BACKLOG}),
    bars(
        "Slowest stage",
        "The share of the time that a copy works. Add copies of the first if its backlog grows.",
        {"{{stage}}": f"sort_desc({BUSY})"},
        "percentunit",
        FILLING,
    ),
    lines("Time for an event", "The mean.", {"{{stage}}": mean("stage_seconds", "stage")}, "s"),
]

SOURCES = [
    lines(
        "Videos listed",
        "Since the crawl began. A flat line is a silent source.",
        {"{{source}}": f"sum by (source) ({CRAWL})"},
        width=6,
    ),
    lines(
        "Pages an hour",
        "Read from each source.",
        {"{{source}}": f"3600 * max by (source) (rate(vlogmine_crawl_pages_total[{WINDOW}]))"},
        width=6,
    ),
    lines(
        "Sources failing or resting",
        "1 while a source has an error, or is left alone for a quota, the target or a long queue.",
        {
            "{{source}} failing": "max by (source) (vlogmine_crawl_source_failing)",
            "{{source}} resting": "max by (source) (vlogmine_crawl_source_resting)",
        },
        width=6,
    ),
    bars(
        "Quota spent",
        "Of today's. Only YouTube's API has one.",
        {"{{quota}}": f"max by (quota) ({QUOTA_SPENT})"},
        "percentunit",
        FILLING,
        width=6,
    ),
]

INFERENCE = [
    figure(
        "Device",
        "The classifiers on each.",
        {"{{device}}": "sum by (device) (vlogmine_inference_device_info)"},
        width=8,
    ),
    figure(
        "Fallen back to the CPU",
        "Classifiers that were meant to use a GPU.",
        {"copies": "sum(vlogmine_inference_gpu_fallback)"},
        steps=BAD_IF_ANY,
        width=8,
    ),
    figure(
        "Frames a second",
        "Through the image encoder.",
        {"frames": rate('inference_batch_size_sum{queue="encoder"}')},
        width=8,
    ),
    lines(
        "Inference latency",
        "The 95th percentile of an item's wait, and of the time to compute its batch.",
        {
            "{{queue}} wait": quantile(0.95, "inference_queue_seconds", "queue"),
            "{{queue}} compute": quantile(0.95, "inference_compute_seconds", "queue"),
        },
        "s",
    ),
    lines(
        "gRPC latency",
        "Of other programs' calls.",
        {
            "{{method}} median": quantile(0.5, "grpc_request_seconds", "method"),
            "{{method}} 95%": quantile(0.95, "grpc_request_seconds", "method"),
        },
        "s",
    ),
    lines(
        "Batch size",
        "The mean. On a CPU it is 1 by design.",
        {"{{queue}}": mean("inference_batch_size", "queue")},
    ),
]

MODELS = [
    figure(
        "Keep rate drift",
        "The last hour's keep rate less the last week's.",
        {"drift": f"{keep_rate('1h')} - {keep_rate('7d')}"},
        "percentunit",
        EITHER_WAY,
        width=8,
    ),
    figure(
        "Versions published",
        "By the trainer service, in the time shown.",
        {"{{outcome}}": f"round({total('model_versions_total', 'outcome')})"},
        width=8,
    ),
    figure(
        "Models that do not load",
        "Promoted versions that a classifier passes over.",
        {"models": "max(vlogmine_inference_failed_models)"},
        steps=BAD_IF_ANY,
        width=8,
    ),
    lines(
        "Keep rate",
        "Of the clips that the model judged. A step with no new version points to the sources.",
        {"last hour": keep_rate("1h"), "last day": keep_rate("1d")},
        "percentunit",
        width=12,
    ),
    lines(
        "Model versions",
        "The classifiers that serve each.",
        {"{{model}} {{version}}": "sum by (model, version) (vlogmine_inference_model_info)"},
        width=12,
    ),
]

FAILURES = [
    lines(
        "Failures and retries",
        "In 10 minutes. `vlogmine status` gives the causes.",
        {
            "{{stage}} {{outcome}}": total(
                'items_total{outcome=~"failed|retried"}', "stage, outcome", WINDOW
            )
            + " > 0"
        },
        width=6,
    ),
    lines(
        "gRPC calls, by status",
        "In 10 minutes.",
        {"{{code}}": total("grpc_requests_total", "code", WINDOW)},
        width=6,
    ),
    lines(
        "Stages waiting",
        "Copies that wait for a server, for room, or for later stages. The log says which.",
        {"{{stage}}": "sum by (stage) (vlogmine_paused)"},
        width=6,
    ),
    bars(
        "Room used",
        "Stored videos against crawler.disk_budget_gb, and the fullest disk of each kind.",
        {
            "video budget": "max(vlogmine_store_video_bytes / vlogmine_store_budget_bytes)",
            "{{disk}} disk": 'max by (disk) (vlogmine_disk_bytes{state="used"}'
            " / ignoring (state) sum without (state) (vlogmine_disk_bytes))",
        },
        "percentunit",
        FILLING,
        width=6,
    ),
]

ROWS: dict[str, list[Panel]] = {
    "Is it flowing?": FLOW,
    "Funnel": FUNNEL,
    "Lag": LAG,
    "Sources and quota": SOURCES,
    "Inference": INFERENCE,
    "Models": MODELS,
    "Failures": FAILURES,
}

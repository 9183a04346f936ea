"""PeerTube, the Internet Archive and YouTube on loopback, each as its documentation has it."""

import json
import re
import threading
from collections import namedtuple
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit
from xml.sax.saxutils import escape

Request = namedtuple("Request", "target path params headers")


class StandIn:
    """`faults[path]` is a list of (status, headers, body), used up before the service answers."""

    def __init__(self):
        self.url, self.requests, self.faults = "", [], {}

    def calls(self, path):
        return [request for request in self.requests if request.path.endswith(path)]


@contextmanager
def running(service):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = urlsplit(self.path)
            params = {k: v[0] if len(v) == 1 else v for k, v in parse_qs(parts.query).items()}
            request = Request(self.path, unquote(parts.path), params, self.headers)
            service.requests.append(request)
            waiting = service.faults.get(request.path)
            status, headers, body = waiting.pop(0) if waiting else service.answer(request)
            if not isinstance(body, bytes):
                headers = {"Content-Type": "application/json", **headers}
                body = json.dumps(body).encode()
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        service.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield service
        finally:
            server.shutdown()


class PeerTube(StandIn):
    """The REST API's video lists. Errors follow RFC 7807."""

    def __init__(self):
        super().__init__()
        self.videos = []

    def add(self, name, account="ada", **fields):
        uuid = f"00000000-0000-4000-8000-{len(self.videos):012d}"
        video = {
            "uuid": uuid,
            "url": f"{self.url}/videos/watch/{uuid}",
            "name": name,
            "duration": 300,
            "isLive": False,
            "nsfw": False,
            "licence": {"id": None, "label": "Unknown"},
            "privacy": {"id": 1, "label": "Public"},
            "thumbnailPath": f"/lazy-static/thumbnails/{uuid}.jpg",
            "previewPath": f"/lazy-static/previews/{uuid}.jpg",
            "account": {"name": account, "url": f"{self.url}/accounts/{account}"},
            "channel": {"name": f"{account}_channel"},
        }
        self.videos.append(video | fields)
        return self.videos[-1]

    def answer(self, request):
        params = request.params
        start, count = int(params.get("start", 0)), int(params.get("count", 15))
        if count > 100:
            return self.problem(400, "Incorrect request parameters: count")
        if request.path == "/api/v1/search/videos":
            found = [video for video in self.videos if params["search"] in video["name"]]
        elif owner := re.fullmatch(r"/api/v1/(accounts|video-channels)/(.+)/videos", request.path):
            kind = "account" if owner[1] == "accounts" else "channel"
            found = [video for video in self.videos if video[kind]["name"] == owner[2]]
            if not found:
                return self.problem(404, f"{kind.title()} not found")
        else:
            return self.problem(404, "Not found")
        if params.get("nsfw") == "false":
            found = [video for video in found if not video["nsfw"]]
        if "licenceOneOf" in params:
            found = [one for one in found if str(one["licence"]["id"]) in params["licenceOneOf"]]
        return 200, {}, {"total": len(found), "data": found[start : start + count]}

    @staticmethod
    def problem(status, detail):
        body = {"type": "about:blank", "status": status, "detail": detail}
        return status, {"Content-Type": "application/problem+json"}, body


class Archive(StandIn):
    """The scraping API and the metadata API."""

    SCRAPE = "/services/search/v1/scrape"

    def __init__(self):
        super().__init__()
        self.items = {}

    def add(self, identifier, videos=("day 1.mov",), **metadata):
        files = [{"name": f"{identifier}_meta.xml", "source": "original", "format": "Metadata"}]
        for name in videos:
            stem, made = name.rpartition(".")[0], {"source": "derivative", "original": name}
            files += [
                {"name": name, "source": "original", "format": "QuickTime", "length": "61.5"},
                {"name": f"{stem}.ogv", "format": "Ogg Video", "length": "61.5", **made},
                {"name": f"{stem}.mp4", "format": "h.264", "length": "61.5", **made},
            ]
            frames = (f"{identifier}.thumbs/{stem}_{second:06d}.jpg" for second in range(1, 60, 7))
            files += [{"name": frame, "format": "Thumbnail", **made} for frame in frames]
        about = {"identifier": identifier, "mediatype": "movies", "title": "my routine"}
        about |= {"uploader": "ada@example.org", "collection": ["vlogs", "movies"], **metadata}
        self.items[identifier] = {"files": files, "metadata": about}
        return self.items[identifier]

    def answer(self, request):
        if request.path.startswith("/metadata/"):
            return 200, {}, self.items.get(request.path.removeprefix("/metadata/"), {})
        if request.path != self.SCRAPE:
            return 404, {}, b""
        count, cursor = int(request.params.get("count", 5000)), request.params.get("cursor", "c0")
        if count < 100:
            return 400, {}, {"error": "count is too small (min 100)", "errorType": "RangeException"}
        if not re.fullmatch(r"c\d+", cursor):
            return 400, {}, {"error": "Bad cursor", "errorType": "InvalidArgumentException"}
        terms = re.findall(r'(?:(\w+):)?"([^"]*)"', request.params["q"])
        found = [
            {"identifier": identifier}
            for identifier, item in self.items.items()
            if all(word in item.get("metadata", {}).get(k or "title", word) for k, word in terms)
        ]
        start = int(cursor[1:])
        items = found[start : start + count]
        onward = {"cursor": f"c{start + count}"} if start + count < len(found) else {}
        return 200, {}, {"items": items, "count": len(items), "total": len(found), **onward}


class YouTube(StandIn):
    """The Data API v3 and the channel feeds. Its thumbnails' URLs point to itself."""

    KEY = "AIzaStandInKey"
    CHANNEL = "UC" + "a" * 22

    def __init__(self):
        super().__init__()
        self.videos = {}
        self.page_size = 50  # a page may be shorter than was asked for

    def add(self, title, channel=CHANNEL, live="none", rating=None, **status):
        video_id = f"v{len(self.videos):010d}"
        cover = {"high": {"url": f"{self.url}/vi/{video_id}/hqdefault.jpg"}}
        about = {"channelId": channel, "title": title, "liveBroadcastContent": live}
        usual = {"uploadStatus": "processed", "privacyStatus": "public", "license": "youtube"}
        self.videos[video_id] = {
            "id": video_id,
            "snippet": {**about, "thumbnails": cover},
            "contentDetails": {
                "duration": "PT1H2M3S" if live == "none" else "P0D",
                "contentRating": {"ytRating": rating} if rating else {},
            },
            "status": usual | status,
        }
        return video_id

    def answer(self, request):
        params, resource = request.params, request.path.removeprefix("/youtube/v3/")
        if request.path == "/feeds/videos.xml":
            return self._feed(params["channel_id"])
        if not hasattr(self, f"_{resource}"):
            return 404, {}, b""
        if request.headers.get("X-Goog-Api-Key", params.get("key")) != self.KEY:
            return self.error(400, "badRequest", "API key not valid. Please pass a valid API key.")
        if int(params.get("maxResults", 5)) > 50 or "part" not in params:
            return self.error(400, "invalidParameter")
        if not re.fullmatch(r"P\d+", params.get("pageToken", "P0")):
            return self.error(400, "invalidPageToken")
        items = getattr(self, f"_{resource}")(params)
        if resource == "playlistItems" and not items:
            return self.error(404, "playlistNotFound")
        body = {"kind": f"youtube#{resource.removesuffix('s')}ListResponse"}
        if resource in ("search", "playlistItems"):
            start = int(params.get("pageToken", "P0")[1:])
            end = start + min(self.page_size, int(params.get("maxResults", 5)))
            body |= {"nextPageToken": f"P{end}"} if end < len(items) else {}
            items = items[start:end]
        return 200, {}, body | ({"items": items} if items or resource != "channels" else {})

    @staticmethod
    def error(status, reason, message="The request failed."):
        errors = [{"message": message, "domain": "global", "reason": reason}]
        return status, {}, {"error": {"code": status, "message": message, "errors": errors}}

    def _visible(self):
        return [one for one in self.videos.values() if one["status"]["privacyStatus"] == "public"]

    def _search(self, params):
        return [
            {"id": {"kind": "youtube#video", "videoId": video["id"]}}
            for video in self._visible()
            if params["q"] in video["snippet"]["title"]
            and params.get("videoLicense", "any") in ("any", video["status"]["license"])
        ]

    def _videos(self, params):
        return [video for video in self._visible() if video["id"] in params["id"].split(",")]

    def _channels(self, params):
        channel = params.get("id") or {"@ada": self.CHANNEL}.get(params["forHandle"])
        exists = any(video["snippet"]["channelId"] == channel for video in self.videos.values())
        uploads = {"relatedPlaylists": {"uploads": f"UU{(channel or '')[2:]}"}}
        return [{"id": channel, "contentDetails": uploads}] if exists else []

    def _playlistItems(self, params):
        return [
            {
                "contentDetails": {"videoId": video["id"]},
                "status": {"privacyStatus": video["status"]["privacyStatus"]},
            }
            for video in self.videos.values()
            if params["playlistId"] == f"UU{video['snippet']['channelId'][2:]}"
        ]

    def _i18nLanguages(self, _):
        return [{"id": "en"}]

    def _feed(self, channel):
        entries = [
            f"""<entry><id>yt:video:{video["id"]}</id><yt:videoId>{video["id"]}</yt:videoId>
            <yt:channelId>{channel}</yt:channelId><title>{escape(video["snippet"]["title"])}</title>
            <link rel="alternate" href="https://www.youtube.com/watch?v={video["id"]}"/>
            <author><name>Ada</name></author><media:group>
            <media:content url="https://www.youtube.com/v/{video["id"]}?version=3"
              type="application/x-shockwave-flash" width="640" height="390"/>
            <media:thumbnail url="{video["snippet"]["thumbnails"]["high"]["url"]}"/>
            </media:group></entry>"""
            for video in self._visible()
            if video["snippet"]["channelId"] == channel
        ]
        body = f"""<feed xmlns="http://www.w3.org/2005/Atom"
            xmlns:yt="http://www.youtube.com/xml/schemas/2015"
            xmlns:media="http://search.yahoo.com/mrss/">{"".join(entries[-15:])}</feed>"""
        return 200 if entries else 404, {"Content-Type": "text/xml; charset=UTF-8"}, body.encode()

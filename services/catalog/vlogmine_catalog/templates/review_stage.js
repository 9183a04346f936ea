// Shows the item that is asked about, and loads the next ones behind it.
const VIDEOS_LOADING = 3; // a browser has six connections, and saving needs one
const LAST_FRAME_SECONDS = 0.07;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export class Stage {
  #views = new Map();
  #items = [];
  speed = 1;

  constructor(root) {
    this.root = root;
  }

  show(items) {
    for (const [item, view] of this.#views) {
      if (items.includes(item)) continue;
      const video = view.querySelector("video");
      video?.removeAttribute("src");
      video?.load(); // which frees its connection
      view.remove();
      this.#views.delete(item);
    }
    items.forEach((item, place) => {
      if (!this.#views.has(item)) this.#views.set(item, viewOf(item));
      const view = this.#views.get(item);
      if (this.root.children[place] !== view) this.root.insertBefore(view, this.root.children[place]);
      const video = view.querySelector("video");
      if (!video) return;
      if (!place && !video.dataset.asked) load(video, item.videos);
      video.oncanplay = () => this.#loadNext();
      video.defaultPlaybackRate = video.playbackRate = this.speed;
      if (place) video.pause();
      else video.play().catch(() => {}); // the next item came first, or `load` says why
    });
    this.#items = items;
    this.#loadNext();
  }

  // One after the other, since each is decoded up to its start and the one in view comes first.
  #loadNext() {
    for (const item of this.#items.slice(0, VIDEOS_LOADING)) {
      const video = this.#views.get(item).querySelector("video");
      if (!video || video.error) continue;
      if (!video.dataset.asked) load(video, item.videos);
      if (video.readyState < video.HAVE_FUTURE_DATA) return;
    }
  }
}

function viewOf(item) {
  const pictures = item.pictures.map((src) => element("img", { src, alt: "A frame of it" }));
  const view = element("div");
  view.dataset.clip = item.clip_id;
  if (item.videos.length) {
    const video = element("video", { className: "view", muted: true, playsInline: true, preload: "auto" });
    video.poster = item.pictures[0];
    view.append(video, element("div", { className: "strip" }, ...pictures));
  } else if (pictures.length === 1) {
    view.append(Object.assign(pictures[0], { className: "view" }));
  } else {
    view.append(element("div", { className: "view sheet" }, ...pictures));
  }
  return view;
}

// Loops over the clip in the first of its files that plays.
function load(video, [file, ...others]) {
  const rewind = () => (video.currentTime = file.start);
  const watch = (_, { mediaTime }) => {
    if (mediaTime >= file.end - LAST_FRAME_SECONDS * video.playbackRate) rewind();
    video.requestVideoFrameCallback(watch);
  };
  video.dataset.asked = "yes";
  video.src = `${file.url}#t=${file.start}`;
  video.onloadeddata = () => video.requestVideoFrameCallback?.(watch);
  video.ontimeupdate = () => video.currentTime > file.end && rewind();
  video.onended = () => {
    rewind();
    video.play().catch(() => {});
  };
  video.onerror = () => {
    if (!others.length) {
      video.nextElementSibling.append(element("p", {}, "The video cannot be played. These are its frames."));
      return;
    }
    load(video, others);
    if (video.offsetParent) video.play().catch(() => {});
  };
}

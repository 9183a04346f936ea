// Plays one clip in a loop: its range of the source or, failing that, its preview.
class ClipPlayer {
  // `screen` has the clip's data attributes. `onFrame` hears each shown frame's time in the clip.
  constructor(screen, onFrame) {
    const { source, preview, start, end, fps } = screen.dataset;
    Object.assign(this, { screen, onFrame, length: end - start, frame: 1 / fps, time: 0 });
    this.choices = [[source, Number(start)], [preview, 0]].filter(([url]) => url);
    this.video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
    this.video.onerror = () => this.#load();
    this.video.onended = () => this.wanted && this.#rewind();
    // A hidden tab shows no frames, but plays on.
    this.video.ontimeupdate = () => this.video.currentTime > this.from + this.length && this.seek(0);
    screen.prepend(this.video);
    screen.classList.remove("unplayable");
    this.#load();
  }

  play() {
    this.wanted = true;
    this.video.play().catch(() => {}); // a later pause rejects it; a real fault fires "error"
  }

  pause() {
    this.wanted = false;
    this.video.pause();
  }

  seek(seconds) {
    this.time = Math.max(0, Math.min(seconds, this.length - this.frame));
    this.video.currentTime = this.from + this.time + 0.002; // not the frame before, by rounding
  }

  close() {
    this.choices = [];
    this.video.onerror = null;
    this.video.cancelVideoFrameCallback(this.watching);
    this.video.removeAttribute("src");
    this.video.load(); // frees the decoder
    this.video.remove();
    this.screen.classList.remove("loading", "showing");
  }

  #load() {
    this.screen.classList.remove("showing");
    this.screen.classList.toggle("loading", this.choices.length > 0);
    if (!this.choices.length) return this.screen.classList.add("unplayable");
    [this.video.src, this.from] = this.choices.shift();
    this.seek(this.time);
    this.video.cancelVideoFrameCallback(this.watching);
    this.#watch();
    if (this.wanted) this.play();
  }

  #rewind() {
    this.seek(0);
    this.play();
  }

  #watch() {
    this.watching = this.video.requestVideoFrameCallback((_, shown) => {
      const time = shown.mediaTime - this.from;
      // The still stays on top until the seek has landed, so no other part of the video is seen.
      if (time > -this.frame / 2) {
        this.screen.classList.replace("loading", "showing");
        this.time = Math.max(time, 0);
        this.onFrame(this.time);
      }
      // Early, since the next frame is queued.
      if (this.wanted && time > this.length - 2.5 * this.frame) this.#rewind();
      this.#watch();
    });
  }
}

// One card plays at a time: under the mouse, with the keyboard's focus, or after a tap.
{
  const HOVER_MS = 90; // a pointer on its way elsewhere loads nothing
  let current = null;
  let waiting = 0;

  const show = (screen) => {
    clearTimeout(waiting);
    if (current?.screen === screen) return;
    current?.close();
    const moveMark = (time) =>
      screen.parentElement.style.setProperty("--at", `${(100 * time) / current.length}%`);
    current = screen?.querySelector("button") && new ClipPlayer(screen, moveMark);
    current?.play();
  };
  const showSoon = (screen) => {
    if (current?.screen === screen) return;
    show(null);
    waiting = setTimeout(show, HOVER_MS, screen);
  };
  const screenOf = (element) => element?.closest?.(".screen") ?? null;

  addEventListener("pointerover", (event) => event.pointerType === "mouse" && showSoon(screenOf(event.target)));
  addEventListener("pointerout", (event) => event.pointerType === "mouse" && !event.relatedTarget && show(null));
  addEventListener("focusin", (event) => event.target.matches(":focus-visible") && showSoon(screenOf(event.target)));
  addEventListener("click", (event) => {
    if (!event.target.matches(".screen button")) return;
    const screen = screenOf(event.target);
    show(current?.screen === screen && event.pointerType !== "mouse" ? null : screen);
  });
}
